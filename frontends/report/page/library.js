// Vega, whether the build embedded it whole or, as Debian ships it, in CommonJS parts.

/**
 * @typedef {{runAsync(): Promise<unknown>, toSVG(): Promise<string>, finalize(): void}} VegaView
 * @typedef {new (runtime: object, options: object) => VegaView} MakeView
 * @typedef {{parse(spec: object): object, View: MakeView}} Vega
 * @typedef {Record<string, (module: object, exports: object, require: Function) => void>} VegaParts
 */

/** @param {VegaParts} parts @returns {Vega} */
function linkParts(parts) {
  /** @type {Record<string, {exports: any}>} */
  const modules = {};
  /** @param {string} name */
  const load = (name) => {
    if (!modules[name]) {
      modules[name] = { exports: {} };
      parts[name](modules[name], modules[name].exports, load);
    }
    return modules[name].exports;
  };
  const transforms = ["vega-transforms", "vega-view-transforms", "vega-encode"];
  Object.assign(load("vega-dataflow").transforms, ...transforms.map(load));
  return { parse: load("vega-parser").parse, View: load("vega-view").View };
}

const embedded = /** @type {{vega: Vega, vegaParts?: VegaParts}} */ (
  /** @type {unknown} */ (window)
);
export const vega = embedded.vegaParts ? linkParts(embedded.vegaParts) : embedded.vega;
