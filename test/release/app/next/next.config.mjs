export default { serverExternalPackages: ["@rrnn/node"] };
