const rrnn = require("@rrnn/node");
const job = require("./job.cjs");

job(rrnn, { backend: process.argv[2] }).then((names) => console.log(JSON.stringify(names)));
