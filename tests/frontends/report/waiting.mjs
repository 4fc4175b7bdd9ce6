import { setTimeout as sleep } from "node:timers/promises";

/** Gives the first true value of `look`, and throws if a minute brings none. */
export async function until(look) {
  for (const deadline = Date.now() + 60000; Date.now() < deadline; await sleep(20)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`this never held: ${look}`);
}
