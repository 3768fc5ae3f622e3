export { admission, readMonitorFile, signaturePath } from "../store/monitor-file.ts";
