// Loads the page's wasm module once, for the element and the headless API alike.

/** @type {Map<string, Promise<typeof import("./hoverprint-web.js")>>} */
const modules = new Map();

// Through a variable, so that a bundler does not take the folder for an asset.
const SCRIPT = import.meta.url;

/**
 * An absolute URL with its final slash; by default, that of this file's folder.
 * @param {string | URL | null | undefined} url
 */
export function folder(url) {
  return (url ? new URL(`${url}`.replace(/\/*$/, "/"), document.baseURI) : new URL(".", SCRIPT))
    .href;
}

/** @param {string} assets */
export function loadModule(assets) {
  const loading =
    modules.get(assets) ??
    import(/* @vite-ignore */ /* webpackIgnore: true */ `${assets}hoverprint-web.js`).then(
      async (module) => {
        await module.default();
        return module;
      },
    );
  modules.set(assets, loading);
  loading.catch(() => modules.delete(assets));
  return loading;
}
