from gesteme.cli import main

main()
