"""What a user of PyTorch would write for `rrnn export`: an RNN with a decoder, from a file of weights to ONNX.

Arguments: `save` or `export`, the weights' file, the ONNX file, then the inputs, hidden units and steps.
"""

import sys

import torch
from torch import nn

task, weights, out = sys.argv[1:4]
inputs, hidden, steps = map(int, sys.argv[4:])


class Rrnn(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn, self.decoder = nn.RNN(inputs, hidden), nn.Linear(hidden, inputs)

    def forward(self, x):
        return torch.tanh(self.decoder(self.rnn(x.expand(steps, -1, -1))[0])).mean(0)


model = Rrnn().eval()
if task == "save":
    torch.save(model.state_dict(), weights)
else:
    model.load_state_dict(torch.load(weights))
    # The older exporter is the quicker one.
    torch.onnx.export(model, (torch.zeros(1, inputs),), out, dynamo=False)
