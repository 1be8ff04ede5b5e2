"""One update as a student works it, in plain Python, rounding every step if told to."""

import math

GAIN = math.sqrt(2 / math.pi)


def _gelu_slope(z, a, r):
    share = r(a / z)
    return share + r(2 * a * (1 - share) * GAIN * r(1 + 3 * 0.044715 * z * z))


# Each function, and its slope. `r` rounds.
FUNCTIONS = {
    "sigmoid": (lambda z, r: 1 / (1 + r(math.exp(-z))), lambda z, a, r: a * (1 - a)),
    "tanh": (lambda z, r: math.tanh(z), lambda z, a, r: 1 - a * a),
    "relu": (lambda z, r: max(z, 0), lambda z, a, r: z > 0),
    "leaky_relu": (lambda z, r: max(z, 0.01 * z), lambda z, a, r: 1 if z > 0 else 0.01),
    "softsign": (lambda z, r: z / (1 + abs(z)), lambda z, a, r: (1 - abs(a)) ** 2),
    "linear": (lambda z, r: z, lambda z, a, r: 1),
    "gelu": (lambda z, r: z / 2 * (1 + r(math.tanh(r(GAIN * (z + 0.044715 * z**3))))), _gelu_slope),
}


def _step(case, g, velocity, r):
    rate = case["learning_rate"]
    if case["optimizer"] == "adam":
        m, v = 0.1 * g, 0.001 * g * g
        return r(rate * (m / 0.1) / (math.sqrt(v / 0.001) + 1e-8))
    return r(case.get("momentum", 0) * velocity + r(rate * g))


def _loss(case, a, r):
    pairs, name = list(zip(case["t"], a, strict=True)), case["loss_function"]
    if name != "cross_entropy":
        steepness = 1 if name == "squared" else 2
        errors = [steepness * (a - t) for t, a in pairs]
        return r(steepness / 2 * sum(r((t - a) ** 2) for t, a in pairs)), errors
    if case["activations"][-1] != "softmax":
        pairs += [(1 - t, 1 - a) for t, a in pairs]
    return -sum(r(t * math.log(a)) for t, a in pairs), None


def answers(case, decimals=None):
    """From the givens of one entry of key.json, by the names in answers.csv."""

    def r(value):
        return value if decimals is None else round(value, decimals)

    found, zs, values = {}, [], [case["x"]]
    for W, b, name in zip(case["W"], case["b"], case["activations"], strict=True):
        sums = [sum(r(w * a) for w, a in zip(row, values[-1], strict=True)) for row in W]
        zs.append([r(each + bias) for each, bias in zip(sums, b, strict=True)])
        if name == "softmax":
            powers = [r(math.exp(z)) for z in zs[-1]]
            values.append([r(power / sum(powers)) for power in powers])
        else:
            values.append([r(FUNCTIONS[name][0](z, r)) for z in zs[-1]])
    found["L"], errors = _loss(case, values[-1], r)
    for at in reversed(range(len(zs))):
        layer, W, deltas = at + 1, case["W"][at], []
        for j, (z, a) in enumerate(zip(zs[at], values[layer], strict=True)):
            slope = errors and r(FUNCTIONS[case["activations"][at]][1](z, a, r))
            deltas.append(delta := r(errors[j] * slope) if errors else a - case["t"][j])
            found |= {f"z{layer}[{j + 1}]": z, f"a{layer}[{j + 1}]": a}
            found[f"delta{layer}[{j + 1}]"] = delta
            own = [("W", f"{j + 1},{i + 1}", (j, i), below) for i, below in enumerate(values[at])]
            if case["bias"] and "biases" not in case["frozen"]:
                own.append(("b", j + 1, (j,), 1))
            for letter, index, place, below in own:
                w, velocity = case[letter][at], case.get(f"velocity_{letter}", case[letter])[at]
                for each in place:
                    w, velocity = w[each], velocity[each]
                name, g = f"{letter}{layer}[{index}]", r(delta * below)
                found[f"gradient {name}"] = g
                found[f"new {name}"] = w - _step(case, g, velocity, r)
                found[f"old {name}"] = w
        passed = errors if case["rule"] == "rashid" else deltas
        errors = [
            sum(r(row[i] * d) for row, d in zip(W, passed, strict=True)) for i in range(len(W[0]))
        ]
    return found
