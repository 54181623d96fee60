// The session's key. Unlike a cookie, localStorage is closed to other ports of this host.

function sessionKey() {
  return localStorage.getItem("key") ?? "none";
}

function fetchWithKey(url, options) {
  return fetch(url, { ...options, headers: { ...options?.headers, "Skillbus-Key": sessionKey() } });
}

// download saves the file at url. It returns false if the server sent a page instead.
async function download(url) {
  const response = await fetchWithKey(url);
  const disposition = response.headers.get("Content-Disposition");
  if (!disposition) return false;
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: disposition.match(/filename="?([^";]+)/)?.[1] ?? "" }).click();
  return true;
}

// A link cannot carry the key, so the server answers it with this script alone,
// which asks again. The request is synchronous and the answer goes to the parser,
// so that the browser treats it as the page itself: anchors, focus, and the scroll
// position after Back all work.
function openPage() {
  const request = new XMLHttpRequest();
  request.open("GET", location.href, false);
  request.setRequestHeader("Skillbus-Key", sessionKey());
  try {
    request.send();
  } catch {
    return document.write("The server did not answer. Reload the page to try again.");
  }
  if (request.getResponseHeader("Content-Disposition")) {
    document.write("The file is being saved.");
    return download(location.href);
  }
  const address = request.responseURL + location.hash;
  if (address !== location.href) history.replaceState(history.state, "", address);
  document.write(request.responseText);
}

if ("open" in document.currentScript.dataset) openPage();
