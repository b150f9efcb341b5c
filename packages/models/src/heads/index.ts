export { asHeadOf, type RrnnHead, redirect, rrnnHead } from "./rrnn";
