/** The default base vector: `resnet` values from ResNet-29, then `faceres` values. Galleries record its id. */
export const BASE = { id: "resnet29-faceres-1", resnet: 128, faceres: 1024, dimensions: 1152 } as const;
