// A fake clock does not wait for an `import()`, so what the standard plugins load on demand is loaded before any test.
// test/runtimes/browser/chunks.test.ts covers the loading itself.
import "../../src/plugins/attachments.ts";
import "../../src/plugins/compaction/summarize.ts";
import "../../src/plugins/files/read-and-edit.ts";
import "../../src/plugins/files/search-tools.ts";
import "../../src/plugins/json-schema/validator.ts";
import "../../src/plugins/recovery/repair.ts";
