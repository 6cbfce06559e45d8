// Runs Pyodide away from the page, so that the page stays usable and can end an endless loop.

const status = (text) => postMessage({ status: text });
const fail = () => postMessage({ failed: "download" });
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

// Pyodide neither reports progress nor gives up on a lost file, so we fetch on its behalf.
function watchDownloads(total) {
  const plainFetch = self.fetch;
  let received = 0;
  const counter = () =>
    new TransformStream({
      transform(chunk, stream) {
        received += chunk.length;
        const progress = `Downloading Python: ${megabytes(received)} of ${megabytes(total)} MB`;
        status(received < total ? progress : "Starting Python…");
        stream.enqueue(chunk);
      },
    });
  self.fetch = async (url) => {
    try {
      const response = await plainFetch(url);
      if (!response.ok) throw new Error(response.statusText);
      const bytes = await new Response(response.body.pipeThrough(counter())).arrayBuffer();
      // Pyodide would wait for ever on a damaged file, or on one served as the wrong type.
      if (`${url}`.endsWith(".wasm") && !WebAssembly.validate(bytes)) throw new Error("damaged");
      return new Response(bytes, { headers: { "Content-Type": "application/wasm" } });
    } catch {
      fail();
      return new Promise(() => {}); // The page now ends this worker.
    }
  };
  return () => (self.fetch = plainFetch);
}

// Python's import statement cannot wait for a promise, so this request blocks the worker.
function downloadNow(name, file) {
  status(`Downloading ${name}…`);
  const request = new XMLHttpRequest();
  request.open("GET", file, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } finally {
    if (request.status !== 200) fail();
  }
  status("Running…");
  return request.response;
}

async function text(file) {
  const response = await fetch(file, { cache: "no-cache" });
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}

async function start() {
  status("Downloading Python…");
  const [manifest, host, { loadPyodide }] = await Promise.all([
    text("packages.json"),
    text("host.py"),
    import("./pyodide.mjs"),
  ]);
  const { size, packages } = JSON.parse(manifest);
  const stopWatching = watchDownloads(size);
  const pyodide = await loadPyodide({ indexURL: new URL(".", import.meta.url).href });
  stopWatching();
  pyodide.setStdin({ error: true });
  return pyodide.runPython(`${host}\nstart`, { globals: pyodide.toPy({ __name__: "host" }) })(
    manifest,
    (name) => downloadNow(name, packages[name]),
    (output) => postMessage({ output: JSON.parse(output) }),
  );
}

const started = start().catch(fail);

onmessage = async ({ data }) => {
  const call = await started;
  status("Running…");
  try {
    postMessage({ done: true, value: JSON.parse(call(...data)) });
  } catch {
    postMessage({ failed: "crash" });
  }
};
