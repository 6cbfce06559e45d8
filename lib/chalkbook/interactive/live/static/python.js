// One Python for the whole page. It starts at the first call, and takes calls in turn.

const FAILURES = {
  download: "Python could not be downloaded. Check your connection, then try again.",
  crash: "Python stopped unexpectedly. It will start afresh when you try again.",
};

const queue = [];
let worker = null;

function send() {
  if (!worker) {
    worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => receive(data);
    worker.onerror = () => receive({ failed: "download" });
  }
  worker.postMessage(queue[0].message);
}

function next() {
  const call = queue.shift();
  if (queue.length) send();
  return call;
}

// Ending the worker is the only way to interrupt Python on a host that sets no special headers.
function discardWorker() {
  worker.onmessage = worker.onerror = null;
  worker.terminate();
  worker = null;
}

function receive({ status, output, done, value, failed }) {
  if (failed) discardWorker();
  if (!queue.length) return;
  if (status) queue[0].onStatus(status);
  if (output) queue[0].onOutput(output);
  if (done) next().resolve(value);
  if (failed) next().reject(new Error(FAILURES[failed]));
}

/** Call `name(emit, **values)` in a Python module. Rejects with a message for the reader. */
export function callPython(module, name, values, { signal, onStatus, onOutput }) {
  return new Promise((resolve, reject) => {
    const message = [module, name, JSON.stringify(values)];
    const call = { message, resolve, reject, onStatus, onOutput };
    signal.addEventListener("abort", () => {
      if (call === queue[0]) {
        discardWorker();
        next();
      } else if (queue.includes(call)) {
        queue.splice(queue.indexOf(call), 1);
      }
      reject(new Error("Stopped."));
    });
    onStatus(queue.length ? "Waiting for other code on this page to finish…" : "Running…");
    if (queue.push(call) === 1) send();
  });
}
