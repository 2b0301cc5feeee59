export { directoryFiles } from "../files/directory-files.ts";
export { diskFiles, type FileSystem } from "../files/disk-files.ts";
