// The rrnn command: arguments, the choice of backend and store, and printing.

export { main } from "./main";
