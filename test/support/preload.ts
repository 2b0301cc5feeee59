// A fake clock does not wait for an `import()`, so what `sele` loads on demand is loaded before any test.
// test/runtimes/browser/chunks.test.ts covers the loading itself.
import "../../src/kernel/thread/past.ts";
import "../../src/plugins/attachments.ts";
import "../../src/plugins/compaction/shrink.ts";
import "../../src/plugins/files/read-and-edit.ts";
import "../../src/plugins/files/search-tools.ts";
import "../../src/plugins/json-schema/validator.ts";
import "../../src/plugins/recovery/mend.ts";
import "../../src/plugins/recovery/repair.ts";
