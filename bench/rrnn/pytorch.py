"""RRNN's training step on PyTorch's nn.RNN. Takes a workload (see workload.ts) as JSON, and a thread count."""

import json
import resource
import statistics
import sys
import time

import torch
from torch import nn


def step_ms(inputs, hidden, batch, steps, classes, optimizer, runs, warmUps):
    rnn, decoder, classifier = nn.RNN(inputs, hidden), nn.Linear(hidden, inputs), nn.Linear(hidden, max(classes, 1))
    weights = [*rnn.parameters(), *decoder.parameters(), *classifier.parameters()]
    rule = (torch.optim.SGD if optimizer == "sgd" else torch.optim.AdamW)(weights, lr=1e-4, weight_decay=0, fused=True)
    x = (torch.rand(steps if classes else 1, batch, inputs) * 1.8 - 0.9).expand(steps, -1, -1).contiguous()
    targets = torch.rand(steps, batch, inputs) * 1.8 - 0.9
    labels = torch.randint(max(classes, 1), (batch,)).repeat(steps)
    times = []
    for _ in range(warmUps + runs):
        start = time.perf_counter()
        rule.zero_grad()
        states, _ = rnn(x)
        errors = torch.tanh(decoder(states)) - targets
        loss = errors.square().sum()
        if classes:
            loss += nn.functional.cross_entropy(classifier(states).flatten(0, 1), labels, reduction="sum")
        else:
            loss += 0.1 * errors.mean(0).square().sum()
        (loss / batch).backward()
        rule.step()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times[warmUps:])


torch.set_num_threads(int(sys.argv[2]))
ms = step_ms(**json.loads(sys.argv[1]))
# Linux counts in kilobytes.
print(json.dumps({"ms": ms, "peakMB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}))
