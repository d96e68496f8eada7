"""Each algorithm's equations in plain NumPy, with its default parameters.

A transcription gets an evaluated population `x` with values `f`, and draws random numbers in the
order of the C code. Nothing else is shared with it.
"""

import math

import numpy as np

from pyhyperopt._native.core import Rng


class Trace:
    """The box, the random stream and the best point; notes every point that is evaluated."""

    def __init__(self, objective, bounds, n_agents, horizon, seed, group=1):
        self.objective, self.group = objective, group
        self.lo, self.hi = np.array(bounds, float).T
        self.n, self.d, self.horizon = n_agents, len(bounds), horizon
        self.rng = Rng(seed)
        self.u, self.below, self.normal = self.rng.uniform, self.rng.below, self.rng.normal
        self.points, self.g, self.fg = [], None, math.inf

    def iterations(self):
        return ((t, t / self.horizon) for t in range(1, self.horizon + 1))

    def draws(self, *kinds):
        """One vector per kind, drawn coordinate by coordinate."""
        return np.array([[draw() for draw in kinds] for _ in range(self.d)]).T

    def signed(self):
        return 2 * self.u() - 1

    def sign(self):
        return -1 if self.rng.bits() >> 63 else 1

    def agent(self):
        return self.below(self.n)

    def pick(self, choices):
        return choices[self.below(len(choices))]

    def other(self, i):
        return self.pick([m for m in range(self.n) if m != i])

    def levy(self):
        return 0.6965745025576968 * self.normal() / abs(self.normal()) ** (1 / 1.5)

    def uniform(self):
        return self.lo + self.draws(self.u)[0] * (self.hi - self.lo)

    def population(self):
        return np.array([self.uniform() for _ in range(self.n)])

    def evaluate(self, y):
        y = np.clip(y, self.lo, self.hi)
        value = self.objective(y)
        self.points.append(y)
        if value < self.fg:
            self.g, self.fg = y, value
        return y.copy(), value

    def evaluate_all(self, ys):
        points, values = zip(*[self.evaluate(y) for y in ys], strict=True)
        return np.array(points), np.array(values)

    def challenge(self, x, f, i, y, ties=False):
        y, value = self.evaluate(y)
        wins = value < f[i] or (ties and value == f[i])
        if wins:
            x[i], f[i] = y, value
        return wins

    def challenge_all(self, x, f, ys, ties=False):
        return sum(self.challenge(x, f, i, y, ties) for i, y in enumerate(ys))


def ranked(f):
    return np.argsort(f, kind="stable")


def hbo(r, x, f, degree=3):
    heap = [None, *range(r.n)]  # slots count from 1

    def parent(c):
        return (c - 2) // degree + 1

    def depth(c):
        return 0 if c == 1 else 1 + depth(parent(c))

    def sift_up(c):
        while c > 1 and f[heap[c]] < f[heap[parent(c)]]:
            heap[c], heap[parent(c)] = heap[parent(c)], heap[c]
            c = parent(c)

    for c in range(1, r.n + 1):
        sift_up(c)
    period = r.horizon / max(1, r.horizon // 25)
    for t, s in r.iterations():
        gamma, p1 = abs(2 - 4 * (t % period + 1) / period), 1 - s
        for c in range(r.n, 1, -1):
            level = [k for k in range(1, r.n + 1) if k != c and depth(k) == depth(c)]
            i, m, boss = heap[c], heap[r.pick(level) if level else parent(c)], x[heap[parent(c)]]
            p, lam = r.draws(r.u, r.signed)
            to_boss = boss + gamma * lam * abs(boss - x[i])
            to_colleague = (x[m] if f[m] < f[i] else x[i]) + gamma * lam * abs(x[m] - x[i])
            r.challenge(
                x, f, i, np.select([p < p1, p < (1 + p1) / 2], [x[i], to_boss], to_colleague)
            )
            sift_up(c)


def swarm(r, best, f, inertia, c1=1.7, c2=1.7, v_max=1):
    x, v, success = best.copy(), np.zeros_like(best), None
    limit = v_max * (r.hi - r.lo)
    for _, s in r.iterations():
        for i in range(r.n):
            u1, u2 = r.draws(r.u, r.u)
            v[i] = inertia(s, success) * v[i] + c1 * u1 * (best[i] - x[i]) + c2 * u2 * (r.g - x[i])
        v = np.clip(v, -limit, limit)
        x = np.clip(x + v, r.lo, r.hi)
        success = r.challenge_all(best, f, x) / r.n


def pso(r, x, f, w=0.7, w_end=None, **options):
    swarm(r, x, f, lambda s, _: w if w_end is None else w + (w_end - w) * s, **options)


def aiwpso(r, x, f):
    swarm(r, x, f, lambda _, success: 0.7 if success is None else 0.5 + success)


def abc(r, x, f, limit=1000):
    failures = np.zeros(r.n)

    def forage(i):
        j, m = r.below(r.d // r.group), r.other(i)
        moved = np.arange(r.d) // r.group == j
        won = r.challenge(x, f, i, x[i] + moved * r.signed() * (x[i] - x[m]))
        failures[i] = 0 if won else failures[i] + 1

    for _ in r.iterations():
        for i in range(r.n):
            forage(i)
        quality = np.where(f >= 0, 1 / (1 + abs(f)), 1 + abs(f))
        i = spent = 0
        while spent < r.n:
            if r.u() < 0.1 + 0.9 * quality[i] / quality.max():
                forage(i)
                spent += 1
            i = (i + 1) % r.n
        if failures[i := failures.argmax()] > limit:
            x[i], f[i] = r.evaluate(r.uniform())
            failures[i] = 0


def ba(r, x, f, f_max=100):
    v = np.zeros_like(x)
    loudness, pulse = np.array([[1.5 * r.u(), 0.5 * r.u()] for _ in x]).T
    for t, _ in r.iterations():
        for i in range(r.n):
            v[i] += f_max * r.u() * (r.g - x[i])
            walks = r.u() > pulse[i]
            y, value = r.evaluate(r.g + 0.001 * r.draws(r.signed)[0] if walks else x[i] + v[i])
            if value < f[i] and r.u() < loudness[i]:
                x[i], f[i] = y, value
                pulse[i], loudness[i] = 0.5 * (1 - math.exp(-0.9 * t)), 0.9 * loudness[i]


def flight(r, a, c):
    levy, normal = r.draws(r.levy)[0], r.draws(r.normal)[0]
    return a + 0.01 * levy * normal * (a - c)


def cs(r, x, f, form="population"):
    for _ in r.iterations():
        if form == "population":
            r.challenge_all(x, f, [flight(r, nest, r.g) for nest in x], ties=True)
            step = r.u() * (x[r.rng.permutation(r.n)] - x[r.rng.permutation(r.n)])
            moves = np.array([r.draws(r.u)[0] > 0.25 for _ in x])
            r.challenge_all(x, f, x + step * moves, ties=True)
            continue
        y = x[r.agent()] + 0.01 * 0.8 * r.draws(r.levy)[0]
        r.challenge(x, f, r.agent(), y)
        for i in ranked(f)[math.floor(r.n * 0.75 + 0.5) :][::-1]:
            r.challenge(x, f, i, r.uniform() + (x[r.agent()] - x[r.agent()]) * r.u())


def fa(r, x, f, gamma=1, beta_min=0, noise="absolute", alpha_decay=1):
    for _, s in r.iterations():
        alpha = 0.2 * alpha_decay**s * (r.hi - r.lo if noise == "relative" else 1)
        z = x.copy()
        for i in range(r.n):
            for m in (m for m in ranked(f) if f[m] < f[i]):
                beta = beta_min + (1 - beta_min) * math.exp(-gamma * np.sum((x[i] - z[m]) ** 2))
                x[i] += beta * (z[m] - x[i]) + alpha * (r.draws(r.u)[0] - 0.5)
        x, f = r.evaluate_all(x)


def fpa(r, x, f):
    for _ in r.iterations():
        for i in range(r.n):
            if r.u() > 0.8:
                step = 0.01 * r.draws(r.levy)[0] * (r.g - x[i])
            else:
                a = r.agent()
                step = (x[a] - x[r.other(a)]) * r.u()
            r.challenge(x, f, i, x[i] + step)


def alo_ratio(s):
    w = 1 + sum(s > edge for edge in (0.1, 0.5, 0.75, 0.9, 0.95))
    return 1 + 10**w * s if s > 0.1 else 1


def alo(r, x, f, window="centred"):
    """Whole walks, as in the source; the horizon must not pass the option `steps`."""
    lo, hi = (r.lo, r.hi) if window == "raw" else ((r.lo - r.hi) / 2, (r.hi - r.lo) / 2)

    def leg(length):
        bits = r.rng.bits()
        return np.cumsum([2 * (bits >> k & 1) - 1 for k in range(length)])

    def place(t):
        walk = np.concatenate([leg(t)[::-1], [0], leg(r.horizon + 1 - t)])
        return (walk[t] - walk.min()) / np.ptp(walk)

    def around(a, t):
        ratio = alo_ratio((t + 1) / (r.horizon + 1))
        c, d = a + r.sign() * lo / ratio, a + r.sign() * hi / ratio
        return c + (d - c) * r.draws(lambda: place(t))[0]

    for t, _ in r.iterations():
        order = ranked(f)
        wheel = np.cumsum(1 / f[order] if f.min() > 0 else np.arange(r.n, 0, -1))
        ants, values = r.evaluate_all(
            [
                (around(x[order[np.argmax(wheel > r.u() * wheel[-1])]], t) + around(r.g, t)) / 2
                for _ in x
            ]
        )
        survivors = ranked(np.concatenate([f, values]))[: r.n]
        arrivals = survivors[survivors >= r.n] - r.n
        vacated = order[::-1][: len(arrivals)]
        x[vacated], f[vacated] = ants[arrivals], values[arrivals]


def aoa(r, x, f):
    den, vol = (np.array([r.draws(r.u)[0] for _ in x]) for _ in range(2))
    acc, record, columns = r.population(), math.inf, np.arange(r.d)
    for _, s in r.iterations():
        if r.fg < record:
            record, star = r.fg, [array[f.argmin()].copy() for array in (den, vol, acc)]
        tf, d, e = math.exp(s - 1), math.exp(1 - s) - s, r.u()
        a = np.empty_like(x)
        for i in range(r.n):
            den[i] += e * (star[0] - den[i])
            vol[i] += e * (star[1] - vol[i])
            other = (den[m := r.agent()], vol[m], acc[m]) if tf < 0.45 else star
            a[i] = (other[0] + other[1] * other[2]) / (r.u() * den[i] * vol[i])
        acc = 0.1 + 0.9 * (a - a.min()) / np.ptp(a)
        ys = []
        for i in range(r.n):
            if tf < 0.4:
                m, u = r.draws(r.agent, r.u)
                ys.append(x[i] + 2 * u * acc[i] * d * (x[m.astype(int), columns] - x[i]))
            else:
                p, u = r.draws(r.u, r.u)
                sign = np.where(2 * p - 0.5 < 0.5, 1, -1)
                ys.append(r.g + sign * 6 * u * acc[i] * d * (min(1, 2 * tf) * r.g - x[i]))
        r.challenge_all(x, f, ys)


def bsa(r, x, f):
    history, deck = r.population(), list(range(r.d))
    for _ in r.iterations():
        if r.u() < 0.5:
            history = x.copy()
        old, factor, many = history[r.rng.permutation(r.n)], 3 * r.normal(), r.u() < 0.5
        ys = x.copy()
        for i, y in enumerate(ys):
            for k in range(max(1, math.ceil(many * r.u() * r.d))):
                drawn = k + r.below(r.d - k)
                deck[k], deck[drawn] = deck[drawn], deck[k]
                j = deck[k]
                y[j] += factor * (old[i, j] - y[j])
                if not r.lo[j] <= y[j] <= r.hi[j] and r.u() >= 0.5:
                    y[j] = r.lo[j] + r.u() * (r.hi[j] - r.lo[j])
        r.challenge_all(x, f, ys)


def csa(r, memory, f):
    x = memory.copy()
    for _ in r.iterations():
        ys = [
            crow + (memory[r.agent()] - crow) * 2 * r.u() if r.u() > 0.1 else r.uniform()
            for crow in x
        ]
        for i, y in enumerate(ys):
            if np.all((r.lo <= y) & (y <= r.hi)):
                x[i] = y
                r.challenge(memory, f, i, y)


def lfd(r, x, f, threshold=2):
    leaders = [0, 1]
    for t, _ in r.iterations():
        near = (np.linalg.norm(x[:, None] - x, axis=2) < threshold) & ~np.eye(r.n, dtype=bool)
        ys = []
        for i in range(r.n):
            if t > 1 and near[i, i + 1 :].any():  # a later neighbour has the last word
                ys.append(flight(r, x[i], x[r.pick(leaders)]) if r.u() < 0.5 else r.uniform())
                continue
            pull = r.sign() * 0.1 * (x[near[i]].mean(axis=0) if near[i].any() else 0)
            drift = 0.00005 * r.u() * ((r.g + 0.005 * x[r.agent()]) / 2 - x[i])
            ys.append(flight(r, r.g + 10 * pull + drift, r.g))
        leaders = ranked(near.sum(axis=1))[:2]
        x, _ = r.evaluate_all(ys)


def sma(r, x, f, z=0.03):
    for _, s in r.iterations():
        smell = np.log10(1 + (f - f.min()) / np.ptp(f))
        smell[ranked(f)[r.n // 2 :]] *= -1
        for i in range(r.n):
            if r.u() < z:
                x[i] = r.lo + r.u() * (r.hi - r.lo)
                continue
            for j in range(r.d):
                if r.u() < math.tanh(abs(f[i] - r.fg)):
                    gap = (1 + r.u() * smell[i]) * x[r.agent(), j] - x[r.agent(), j]
                    x[i, j] = r.g[j] + math.atanh(1 - s) * r.signed() * gap
                else:
                    x[i, j] *= (1 - s) * r.signed()
        x, f = r.evaluate_all(x)


def treeseed(r, x, f):
    low, high = math.ceil(r.n / 10), math.ceil(r.n / 4)
    for _ in r.iterations():
        for i in range(r.n):
            seeds = []
            for _ in range(min(high, math.floor(low + r.u() * (high - low)) + 1)):
                m, (p, phi) = r.other(i), r.draws(r.u, r.signed)
                seeds.append(x[i] + phi * (np.where(p < 0.1, r.g, x[i]) - x[m]))
            for seed in seeds:
                r.challenge(x, f, i, seed)


def tunicate(r, x, f):
    for _ in r.iterations():
        force = math.floor(1 + 3 * r.u())
        for i in range(r.n):
            c2, c3, c1, u = r.draws(r.u, r.u, r.u, r.u)
            y = r.g + (c2 + c3 - 2 * c1) / force * abs(r.g - u * x[i])
            x[i] = (y + x[i - 1]) / 2 if i else y
        x, _ = r.evaluate_all(x)


def ao(r, x, f):
    j = np.arange(1, r.d + 1)
    theta = 3 * math.pi / 2 - 0.005 * j
    spiral = (10 + 0.00565 * j) * (np.cos(theta) - np.sin(theta))
    for t, s in r.iterations():
        g, g1, g2, qf = r.g, r.signed(), 2 * (1 - s), t ** (r.signed() / (1 - r.horizon) ** 2)
        for i in range(r.n):
            heads, u, mean = r.u() < 0.5, r.u(), x.mean(axis=0)
            if s <= 2 / 3 and heads:
                y = (1 - s) * g + u * (mean - g)
            elif s <= 2 / 3:
                y = x[r.agent()] + g * r.draws(r.levy)[0] + u * spiral
            elif heads:
                y = 0.1 * (g - mean) - u + 0.1 * (r.lo + r.u() * (r.hi - r.lo))
            else:
                y = r.u() * g1 + qf * g - u * g1 * x[i] - g2 * r.draws(r.levy)[0]
            r.challenge(x, f, i, y)


def lshade(r, x, f):
    memory, cursor, archive = [(0.5, 0.5)] * 6, 0, []

    def nearest(number):
        return math.floor(number + 0.5)

    def breed(i, centre_f, centre_cr):
        cr, scale = 0 if centre_cr is None else np.clip(centre_cr + 0.1 * r.normal(), 0, 1), 0
        while scale <= 0:
            scale = min(1, centre_f + 0.1 * math.tan(math.pi * (r.u() - 0.5)))
        good = r.pick(ranked(f)[: max(2, nearest(0.11 * len(x)))])
        a = c = r.pick([m for m in range(len(x)) if m != i])
        while c in (i, a):
            c = r.below(len(x) + len(archive))
        v = x[i] + scale * (x[good] - x[i]) + scale * (x[a] - [*x, *archive][c])
        v = np.select([v < r.lo, v > r.hi], [(r.lo + x[i]) / 2, (r.hi + x[i]) / 2], v)
        crossed = (np.arange(r.d) == r.below(r.d)) | (r.draws(r.u)[0] < cr)
        return np.where(crossed, v, x[i]), scale, cr

    for _, s in r.iterations():
        children, successes = [breed(i, *r.pick(memory)) for i in range(len(x))], []
        for i, (y, scale, cr) in enumerate(children):
            parent, before = x[i].copy(), f[i]
            if r.challenge(x, f, i, y, ties=True) and f[i] < before:
                successes.append((before - f[i], scale, cr))
                if len(archive) < nearest(2.6 * len(x)):
                    archive.append(parent)
                else:
                    archive[r.below(len(archive))] = parent
        if successes:
            w, scale, cr = np.array(successes).T
            memory[cursor] = (w @ scale**2 / (w @ scale), w @ cr**2 / (w @ cr) if w @ cr else None)
            cursor = (cursor + 1) % 6
        size = nearest(r.n + (4 - r.n) * s)
        kept, dropped = np.split(ranked(f), [size])
        rows = np.arange(size)  # survivors from the end fill the gaps
        rows[dropped[dropped < size]] = kept[kept >= size]
        x, f, archive = x[rows], f[rows], archive[: nearest(2.6 * size)]


def cmaes(r, x, f, sigma=0.2, max_full=100):
    """Hansen's tutorial with a Cholesky root, for points that keep clear of the bounds."""
    n, side, mu, diagonal = r.d, r.hi - r.lo, r.n // 2, r.d > max_full
    w = math.log((r.n + 1) / 2) - np.log(np.arange(1, r.n + 1))
    mu_eff, mu_neg = (part.sum() ** 2 / (part @ part) for part in (w[:mu], w[mu:]))
    haste = (n + 2) / 3 if diagonal else 1
    cs, cc = (mu_eff + 2) / (n + mu_eff + 5), (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)
    damping = 1 + 2 * max(0, math.sqrt((mu_eff - 1) / (n + 1)) - 1) + cs
    c1 = haste * 2 / ((n + 1.3) ** 2 + mu_eff)
    cmu = min(1 - c1, haste * 2 * (0.25 + mu_eff + 1 / mu_eff - 2) / ((n + 2) ** 2 + mu_eff))
    negative = min(1 + c1 / cmu, 1 + 2 * mu_neg / (mu_eff + 2), (1 - c1 - cmu) / (n * cmu))
    w = np.concatenate([w[:mu] / w[:mu].sum(), -negative * w[mu:] / w[mu:].sum()])
    chi = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))
    mean, cov, ps, pc = r.g, np.eye(n), np.zeros(n), np.zeros(n)
    for t, _ in r.iterations():
        z = np.array([r.draws(r.normal)[0] for _ in x])
        y = z @ np.linalg.cholesky(cov).T
        order = ranked(r.evaluate_all(mean + sigma * side * y)[1])
        z, y = z[order], y[order]
        mean = mean + sigma * side * (w[:mu] @ y[:mu])
        ps = (1 - cs) * ps + math.sqrt(cs * (2 - cs) * mu_eff) * (w[:mu] @ z[:mu])
        h = np.linalg.norm(ps) / math.sqrt(1 - (1 - cs) ** (2 * t)) < (1.4 + 2 / (n + 1)) * chi
        pc = (1 - cc) * pc + h * math.sqrt(cc * (2 - cc) * mu_eff) * (w[:mu] @ y[:mu])
        active = np.where(w < 0, w * n / np.sum(z**2, axis=1), w)
        cov *= 1 + c1 * (1 - h) * cc * (2 - cc) - c1 - cmu * w.sum()
        cov += c1 * np.outer(pc, pc) + cmu * (y.T * active) @ y
        cov = np.diag(np.diag(cov)) if diagonal else cov
        sigma *= math.exp(cs / damping * (np.linalg.norm(ps) / chi - 1))


def random(r, x, f):
    for _ in r.iterations():
        r.evaluate_all(r.population())
