// Adding, deleting and restoring whole recordings.

import { post, upload } from "./api.js";
import { h, report, toast } from "./dom.js";
import { refresh, state } from "./state.js";
import { counted, nameOf } from "./words.js";

export async function deleteRecording(file) {
  const id = await post("delete", { file });
  toast(`Deleted ${file}`, { action: "Undo", run: () => restoreRecording(id) });
  await refresh();
}

export async function restoreRecording(id) {
  toast(`Restored ${await post("restore", { id })}`);
  await refresh();
}

/** A place to drop or choose files. `describe()` gives the label and subject that each is an example of. */
export function dropZone(describe) {
  const input = h("input", { type: "file", multiple: true, hidden: true, onchange: () => add([...input.files]) });
  const choose = h("button", { type: "button", onclick: () => input.click() }, "Choose files");
  const text = h("span.hint");
  const zone = h(".drop", {}, text, choose, input);
  zone.explain = () => {
    const { label } = describe();
    const purpose = label ? `as examples of “${nameOf(label)}”` : "to label in the next step";
    text.textContent = `Or drop recordings or videos here, ${purpose}.`;
  };
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => (zone.ondragleave(), add([...event.dataTransfer.files]));

  async function add(files) {
    const query = describe();
    let added = 0;
    for (const [at, file] of files.entries()) {
      text.textContent = `Adding ${at + 1} of ${files.length}…`;
      try {
        if (file.size > state.upload_limit)
          throw new Error(`${file.name} is too large to add here; copy it into ${state.folder}`);
        await upload(file, query);
        added++;
      } catch (error) {
        report(error);
      }
    }
    input.value = "";
    zone.explain();
    if (added) toast(`Added ${counted(added, "recording")}`);
    await refresh();
  }

  zone.explain();
  return zone;
}
