// What the other scripts share. They are modules at hashed addresses, and so cannot
// import it.

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  }, true);
}

async function fetchPage(url, options) {
  const response = await fetchWithKey(url, options);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}
