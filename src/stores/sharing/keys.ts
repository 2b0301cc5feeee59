// What processes keep in a store for each other. It lies in the space of threads, which every store has, under owners
// that nobody can be, since an owner's "@" is URL-encoded.
//   t/@leases/<lock's name>            who has that lock, and until when
//   t/@listeners/<process>             the topics that a process listens to, as hashes, and until when
//   t/@notes/<process>/<stamp>/<from>  messages on one topic, which that process has not collected yet

export const leaseKey = (name: string): string => `t/@leases/${name}`;

export const LISTENERS = "t/@listeners/";
export type Listening = [until: number, topics: string[]];

export const NOTES = "t/@notes/";
export type Note = [topic: string, messages: unknown[]];

export const notesFor = (process: string): string => `${NOTES}${process}/`;

/** A stamp is the time in microseconds, made to rise, so that a sender's notes are listed in the order sent. */
export const noteKey = (to: string, stamp: number, from: string): string =>
  `${notesFor(to)}${String(stamp).padStart(17, "0")}/${from}`;

export const stampOf = (key: string): number => Number(key.split("/")[3]);
