export { openPostgresGallery, openPostgresStore, type PostgresOptions } from "./store";
