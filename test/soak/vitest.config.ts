// Tests that are too long for `npm test`.
import base from "../../vite.config.ts";

const own = { projects: undefined, include: ["test/soak/*.soak.ts"], testTimeout: 180_000 };

export default { ...base, test: { ...base.test, ...own } };
