// Reloads the page once a newer one is ready, keeping its open folds and its place.
const { build, page } = document.currentScript.dataset;
const KEY = `chalkbook-reload ${location.pathname}`;

// A fold is known by its words, since an edit may add or remove folds before it.
function namedFolds() {
  const counts = {};
  return [...document.querySelectorAll("details")].map((fold) => {
    const words = fold.querySelector("summary")?.textContent.replace(/[\d.]+/g, "");
    const name = `${fold.closest("section")?.id} ${words}`;
    counts[name] = (counts[name] ?? 0) + 1;
    return [`${name} ${counts[name]}`, fold];
  });
}

function reload() {
  const open = Object.fromEntries(namedFolds().map(([name, fold]) => [name, fold.open]));
  sessionStorage.setItem(KEY, JSON.stringify({ open, top: scrollY }));
  location.reload();
}

function restore() {
  const kept = JSON.parse(sessionStorage.getItem(KEY));
  if (!kept || !document.querySelector("section")) return;
  sessionStorage.removeItem(KEY);
  for (const [name, fold] of namedFolds()) fold.open = kept.open[name] ?? fold.open;
  addEventListener("load", () => scrollTo({ top: kept.top, behavior: "instant" }));
}

function say(doing) {
  let status = document.getElementById("chalkbook-status");
  if (!status) {
    status = Object.assign(document.createElement("p"), { id: "chalkbook-status", role: "status" });
    status.style.cssText =
      "position:fixed;inset:auto 0 0;z-index:100000;margin:0;padding:.5em 1em;" +
      "background:#1b2a41;color:#fff;font:14px/1.4 sans-serif";
    document.body.append(status);
  }
  status.textContent = `Building… ${doing}`;
}

async function reloadAfterNextBuild() {
  try {
    const query = new URLSearchParams({ after: build, page });
    const { ready, doing } = await (await fetch(`/_chalkbook/build?${query}`)).json();
    if (ready) return build ? reload() : location.reload();
    if (doing !== undefined) say(doing);
  } catch {
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  reloadAfterNextBuild();
}

restore();
addEventListener("load", reloadAfterNextBuild);
