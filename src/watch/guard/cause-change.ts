/** What is to become of one cause of a pool's pause. Like a hazard's action, it is asked for until it shows. */
export type Change<Cause> = { type: "set"; cause: Cause; message: string } | { type: "lift" };
