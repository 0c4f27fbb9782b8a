"""What states emit. Each kind scores frames, accumulates statistics, and is updated from them."""
