"""NN4 in PyTorch, written from the network's table and sharing no code with ours. The tests and the bench run it.

nn4.py check FOLDER           reads FOLDER/case, a model file; writes each result there as raw float32
nn4.py bench BATCH PEOPLE THREADS   prints the median time of a training step
"""

import json
import statistics
import sys
import time

import torch
import torch.nn.functional as F
from torch import nn

# name: 3x3 (reduce, out), 5x5 (reduce, out), stride, pool, its 1x1, its padding, 1x1
BLOCKS = {
    "3a": ((96, 128), (16, 32), 1, "max", 32, (3, 4), 64),
    "3b": ((96, 128), (32, 64), 1, "l2", 64, (4, 4), 64),
    "3c": ((128, 256), (32, 64), 2, "max", None, (0, 1), None),
    "4a": ((96, 192), (32, 64), 1, "l2", 128, (2, 2), 256),
    "4e": ((160, 256), (64, 128), 2, "max", None, (0, 1), None),
    "5a": ((96, 384), None, 1, "l2", 96, (1, 1), 256),
    "5b": ((96, 384), None, 1, "max", 96, (1, 1), 256),
}


class Nn4(nn.Module):
    def __init__(self, people):
        super().__init__()
        self.layers = nn.ModuleDict(
            {"dense": nn.Linear(736, 128), "fc1": nn.Linear(128, 128), "classifier": nn.Linear(128, people)}
        )
        self(torch.zeros(2, 3, 96, 96))

    def conv(self, x, name, outputs, size=1, stride=1):
        norm = name.replace("conv", "bn")
        if name not in self.layers:
            self.layers[name] = nn.Conv2d(x.shape[1], outputs, size, stride, size // 2)
            self.layers[norm] = nn.BatchNorm2d(outputs, eps=1e-5)
        return F.relu(self.layers[norm](self.layers[name](x)), inplace=True)

    def forward(self, x):
        # PyTorch divides alpha by the window's size.
        lrn = lambda x: F.local_response_norm(x, 5, alpha=1e-4, beta=0.75, k=1)
        x = lrn(F.max_pool2d(self.conv(x, "conv1", 64, 7, 2), 3, 2, 1))
        x = F.max_pool2d(lrn(self.conv(self.conv(x, "conv2", 64), "conv3", 192, 3)), 3, 2, 1)
        for name, (three, five, stride, pool, projection, padding, one) in BLOCKS.items():
            branches = []
            for size, channels in ((3, three), (5, five)):
                if channels:
                    prefix = f"inception_{name}_{size}x{size}_conv"
                    branches.append(self.conv(self.conv(x, prefix + "1", channels[0]), prefix + "2", channels[1], size, stride))
            pooled = F.max_pool2d(x, 3, 2) if pool == "max" else torch.sqrt(9 * F.avg_pool2d(x * x, 3, 3) + 1e-6)
            if projection:
                pooled = self.conv(pooled, f"inception_{name}_pool_conv", projection)
            branches.append(F.pad(pooled, padding * 2))
            if one:
                branches.append(self.conv(x, f"inception_{name}_1x1_conv", one))
            x = torch.cat(branches, 1)
        return self.layers["fc1"](self.layers["dense"](x.mean((2, 3))))

    def loss(self, z, labels):
        kl = 0.5 * (z * z + z.exp() - z - 1).mean()
        return F.cross_entropy(self.layers["classifier"](z), labels) + kl


def read_tensors(path):
    raw = bytearray(open(path, "rb").read())
    start = 8 + int.from_bytes(raw[:8], "little")
    header = json.loads(raw[8:start])
    del header["__metadata__"]
    cut = lambda begin, end: torch.frombuffer(raw[start + begin : start + end], dtype=torch.float32)
    return {name: cut(*entry["data_offsets"]).reshape(entry["shape"]).double() for name, entry in header.items()}


def check(folder):
    tensors = read_tensors(f"{folder}/case")
    images, labels = tensors.pop("images").permute(0, 3, 1, 2), tensors.pop("labels").long()
    model = Nn4(len(tensors["classifier.bias"])).double()
    fields = {"kernel": "weight", "scale": "weight", "bias": "bias", "offset": "bias"}
    fields |= {"mean": "running_mean", "variance": "running_var"}
    theirs = {name: getattr(model.layers[name.split(".")[0]], fields[name.split(".")[1]]) for name in tensors}
    as_ours = lambda t: t.permute(2, 3, 1, 0) if t.dim() == 4 else t.t()
    for name, tensor in theirs.items():
        as_ours(tensor.data).copy_(tensors[name])

    results = {"inference": model.eval()(images)}
    results["loss"] = model.loss(model.train()(images), labels)
    results["loss"].backward()
    results |= {name: as_ours(tensor.grad if tensor.requires_grad else tensor) for name, tensor in theirs.items()}
    for name, tensor in results.items():
        tensor.detach().float().contiguous().numpy().tofile(f"{folder}/{name}")


def bench(batch, people):
    def median_ms(layout):
        model = Nn4(people).to(memory_format=layout)
        optimizer = torch.optim.Adam(model.parameters(), 1e-3, fused=True)
        images, labels = torch.rand(batch, 3, 96, 96).to(memory_format=layout), torch.arange(batch) % people
        times = []
        for _ in range(7):
            start = time.perf_counter()
            optimizer.zero_grad()
            model.loss(model(images), labels).backward()
            optimizer.step()
            times.append(1000 * (time.perf_counter() - start))
        return statistics.median(times[2:])

    # The peer gets whichever memory layout suits it better.
    print(json.dumps({"ms": min(map(median_ms, (torch.contiguous_format, torch.channels_last)))}))


if sys.argv[1] == "check":
    torch.set_num_threads(1)
    check(sys.argv[2])
else:
    torch.set_num_threads(int(sys.argv[4]))
    bench(int(sys.argv[2]), int(sys.argv[3]))
