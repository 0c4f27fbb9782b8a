// Calls to the studio's server. A failure is an Error whose message can be shown as it is.

export const UNREACHABLE = "The studio is not running. Your saved work is safe: start gesteme studio again.";

async function call(path, query, options) {
  const response = await fetch(`/api/${path}?${new URLSearchParams(query)}`, options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  const message = error ?? "Something went wrong in the studio; the terminal has the details.";
  throw Object.assign(new Error(message), { conflict: response.status === 409 });
}

export const get = (path, query = {}) => call(path, query);

export const post = (path, fields = {}) =>
  call(path, {}, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(fields) });

export const upload = (file, query) => call("upload", { name: file.name, ...query }, { method: "POST", body: file });
