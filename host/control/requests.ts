/** What can be asked of a running host. Each but `status` is answered with lines for a person to read. */
import type { Span } from "../config/config.ts";
import type { Ending } from "../runtime/events.ts";

/** `unit` may be left out while the host has one engine. */
export type Request =
  | { readonly command: "status" | "flush" }
  | {
      readonly command: "ack";
      readonly unit?: string;
      readonly rule?: string;
      readonly all?: boolean;
      readonly falseAlarm?: boolean;
    }
  | { readonly command: "shelve"; readonly unit?: string; readonly rule?: string; readonly forMs: number }
  | { readonly command: "unshelve"; readonly unit?: string; readonly rule?: string }
  | { readonly command: "end"; readonly unit?: string; readonly ending: Ending; readonly component?: string }
  | { readonly command: "age"; readonly unit?: string; readonly component: string; readonly age: Span }
  | { readonly command: "rollback"; readonly source?: string }
  | {
      readonly command: "install";
      readonly source?: string;
      readonly file: string;
      /** Both in base64: the host may be unable to read the user's folders. */
      readonly bytes: string;
      readonly signature?: string;
    };
