// The server answers once there is a newer build than the one that this page came from.
const build = document.currentScript.dataset.build;

async function reloadAfterNextBuild() {
  try {
    const response = await fetch(`/_chalkbook/build?after=${build}`);
    if ((await response.text()) !== build) return location.reload();
  } catch {
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  reloadAfterNextBuild();
}

addEventListener("load", reloadAfterNextBuild);
