"""Writes random strategies, and compares their machine code with plain Python.

For a long run on fresh seeds: python tests/random_programs.py --minutes 60
For one program, and its text:  python tests/random_programs.py --seed 123
"""

import argparse
import collections
import contextlib
import itertools
import random
import re
import sys
import textwrap
import time
import warnings

import loky
from twins import DIGEST, compare, define

_PATIENCE = 120  # seconds for one program

# By sort of value, what makes one. `<i>` stands for any int, and so on. `x` is a bound variable.
EXPRESSIONS = {
    "i": """
        <i> + <i> ; <i> - <i> ; <i> * <i> ; <i> // <i> ; <i> % <i> ; -<i> ; ~<i> ; abs(<i>)
        <i> & <i> ; <i> | <i> ; <i> ^ <i> ; <i> << <s> ; <i> >> <s> ; <i> ** abs(<s>) ; <i> << 60
        <i> if <b> else <i> ; <i> or <i> ; <i> and <i> ; <b> + <b> ; int(<f>) ; round(<f>)
        math.floor(<f>) ; math.ceil(<f>) ; math.comb(abs(<i>) % 40, <s>) ; math.gcd(<i>, <i>)
        math.isqrt(<i>) ; <i>.bit_length() ; <i>.bit_count() ; divmod(<i>, <i>)[<s> % 2]
        len(<L>) ; len(<S>) ; len(<D>) ; len(<X>) ; <L>[<s>] ; <T>[<s>] ; <D>[<i>] ; <D>.get(<i>, <i>)
        max(<i>, <i>) ; min(<i>, <i>, <i>) ; sum(<I>) ; max(<I>) ; min(<I>, default=<i>)
        max(<I>, key=<K>) ; min(<I>, key=<K>, default=<i>) ; max(<i>, <i>, key=<K>)
        next(iter(<I>), <i>) ; next(x for x in <I> if <B>) ; <L>.index(<i>) ; <L>.count(<i>)
        functools.reduce(lambda x, y: <j> % 2**61 - y, <I>, <i>) ; math.prod(<I>) ; int(<n>) ; int(<A>[<s>])
        int(<A>.sum()) ; int(np.argmax(<A>)) ; int(<A>.min()) ; int(<A> @ <A>) ; int(WIDE[<s>, <s>])
        rng.below(<i>) ; rng.choice(<L>) ; view.scores[<s>] ; view.history[<s>] ; self.counts[<s>]
        self.worth(<i>) ; self.worth(card=<i>, extra=<i>) ; self.doubled(<i>) ; self.twice ; down(<s>)
        is_even(<s>) ; NAMES[<X>] ; NAMES.get(<X>, <i>) ; TABLE[<s>] ; <N> or <i> ; <N> + 1
        Pair(<i>, <i>).high ; Tally(<i>).add(<i>).total ; (lambda x, y=<i>: <j> + y)(<i>)
        collections.Counter(<I>)[<i>] ; bisect.bisect(sorted(<I>), <i>) ; fibonacci(<s> + 5)
        hook(<i>) ; <H>(<i>) ; hooks[<s>](<i>) ; sum(h(<i>) for h in hooks) ; <O>.worth(<i>) ; <O>.level
        <O>.bump(<i>).n ; <O>.kind() ; len(<O>) ; <O>(<i>) ; <O>.LIMIT ; type(<O>).make(<i>).worth(<i>)
        max(*<I>, <i>) ; min(*<L>, key=<K>) ; min(<i>, *<I>, *<T>) ; <L>[2 ** <p>] ; <i> >> 2 ** <p>
        risky(<i>) ; guarded(<i>) ; next(lazy) ; max(<Q>).n ; sum(o.worth(<i>) for o in <Q>)
        petir.number(<i>) ; petir.strike_order(<i>, <s>) ; view.round_score(<i>) ; view.stake(<i>)
        Icon(<i> % 3).value ; petir.count(view.hand & petir.colour_mask(<i>)) ; ord(<X>[<s>])
        sorted(<I>)[0] ; sorted(<I>, key=<K>)[0] ; sorted(<I>, key=<K>, reverse=<b>)[0] ; sorted(<P>)[0][1]
        len([x for x in <I> if <B>]) ; <W>.index(<i>) ; <W>.count(<i>) ; [<B> for x in <I>].index(<b>) ; <i> % 8 ; <i> // 4
        as_moves(<R>) ; as_moves(<R>) ; as_moves(<W>) ; len(<R>) ; 1 << <i> % 70 ; 5 << <i> % 66 - 2 ; (<i> << 30) // <i> ; <i> % (<i> << 29)
        <P>.index((<s>, <s>)) ; sum(pair(<i>)[<s> % 2]) ; len(json.dumps(<L>)) ; statistics.median_low(<L>)
    """,
    "f": """
        <f> + <f> ; <f> - <i> ; <i> * <f> ; <i> / <i> ; <f> / <f> ; <f> // <f> ; <f> % <f> ; -<f>
        2 ** <s> ; <i> ** <s> ; abs(<f>) ** 0.5 ; math.sqrt(<f>) ; math.log(<f>) ; math.exp(<f>)
        math.tanh(<f>) ; round(<f>, abs(<s>)) ; max(<f>, <i>) ; min(<i>, <f>) ; <f> if <b> else <i>
        sum(x / 7 for x in <I>) ; float(<i>) ; rng.random() ; statistics.median(<L>) ; abs(<f>)
        float(np.float32(<f>) * <i>) ; float((<A> / 4).sum()) ; max((x * 0.1 for x in <I>), default=-math.inf)
        statistics.harmonic_mean([abs(<f>), 2]) ; float(np.std(<A>, ddof=1)) ; math.lgamma(abs(<i>) % 50 + 1)
    """,
    "b": """
        <i> < <i> ; <i> == <i> ; <i> <= <i> < <i> ; <f> > <f> ; <f> >= <i> ; <f> != <i> ; not <b>
        <b> and <b> ; <b> or <b> ; <b> ^ <b> ; bool(<L>) ; not <S> ; bool(<D>) ; <i> in <I> ; <i> in <D>
        <i> not in <S> ; any(<B> for x in <I>) ; all(<I>) ; <L> == <L> ; <L> < <L> ; <T> <= <T>
        <S> <= <S> ; <S> > <S> ; <S> == <S> ; <S>.isdisjoint(<I>) ; <D> == <D> ; <N> is None ; <N> == <N>
        <X> == <X> ; <X> < <X> ; <X> in <X> ; bool((<A> > <i>).any()) ; isinstance(<f>, int) ; bool(<n> > <i>)
        <N> == None ; <i> != <N> ; isinstance(<O>, Left) ; <O> == <O> ; <O> < <O> ; <O> is thing ; bool(<O>)
        Pair(<i>, <i>) < Pair(<i>, <i>) ; <i> == Icon.CAT ; (<i>, <f>) > (<i>, <i>)
        (<s>, <s>) < (<s>, <s>) ; (<s>, <b>, <i>) >= (<s>, <s>) ; <i> in <W> ; <i> in [x * 4 for x in <I>]
        not [x for x in <I> if <B>] ; log.isEnabledFor(logging.DEBUG)
    """,
    "n": """
        np.int8(<s>) ; np.uint8(<i> % 256) ; np.int32(<i>) ; <n> + <n> ; <n> * <i> ; <n> - <i> ; -<n>
        <n> // <n> ; <n> << abs(<s>) ; <n> ** <s> ; NARROW[<s>] ; <A>[<s>] ; (<A>[0] > <i>) + (<n> > <i>)
    """,
    "N": "<i> if <b> else None ; <D>.get(<i>) ; max(<I>, default=None) ; first_above(<I>, <i>)",
    "L": """
        list(<I>) ; sorted(<I>) ; sorted(<I>, key=<K>) ; sorted(<I>, key=<K>, reverse=<b>) ; [<i>, <i>, <i>]
        [<j> for x in <I>] ; [<j> for x in <I> if <B>] ; [x - y for x in <I> for y in range(<s>)]
        <L> + <L> ; <L> * <s> ; <L>[<s>:] ; <L>[:<s>] ; <L>[<s>:<s>:<s>] ; <L>[::-1] ; <L> or <L>
        [*<I>, <i>] ; <A>.tolist() ; heapq.nlargest(<s>, <I>, key=<K>) ; petir.cards(view.hand & <i>)
        [x for x, _ in collections.Counter(<I>).most_common(3)] ; [w for x in <I> if (w := <j>) > 2]
        [x * len(list(g)) for x, g in itertools.groupby(<I>, <J>)] ; [g(<i>) for g in [lambda y: x + y for x in <I>]]
        [x for x in <M> if <B>] ; [x for x in <M> if <B>] or <M> ; [x for x in <I> if <B>] ; <W> ; sorted(<W>)
        either(<L>, <i>) ; pair(<i>)[<s> % 2] ; longest(<I>) ; trail(<s>) ; next(batches(<I>), <L>)
    """,
    "M": "petir.cards(view.unseen & <i>) ; [x for x in <M> if <B>] ; list(<M>)",
    "W": "[<j> for x in range(<i> % 200)] ; <R> ; [x * 7 % 131 for x in range(<i> % 70)] ; <L> * 9",
    "R": """list(range(<i> % 270 - 3, <i> % 260)) ; [<i> % 256, *range(<i> % 130, <i> % 200)] ; [*range(<s>, <i> % 70, <s>)]
        [*range(<i> % 65), *range(<i> % 200, 200)] ; <R> or <R> ; [x for x in range(<i> % 260) if <B>]""",
    "P": "[(<j>, x) for x in <I>] ; [(x % 3, <B>) for x in <I>] ; [(<f>, x) for x in <I>] ; [<T>, <T>]",
    "T": "(<i>, <i>) ; (<i>, <i>, <i>) ; tuple(<I>) ; <T> + <T> ; <T>[<s>:] ; (*<T>, <i>) ; divmod(<i>, <i>)",
    "S": """
        set(<I>) ; {<i>, <i>, <i>} ; {<j> for x in <I>} ; <S> | <S> ; <S> & <S> ; <S> - <S> ; <S> ^ <S>
        <S>.union(<I>) ; <S>.difference(<I>) ; <S>.intersection(<I>) ; <S>.copy() ; {40, 8, 3, 16} ; set(ODD)
    """,
    "D": """
        {x: <j> for x in <I>} ; {<i>: <i>, <i>: <i>} ; dict(zip(<I>, <I>)) ; dict(enumerate(<I>)) ; <D> | <D>
        {**<D>, <i>: <i>} ; dict.fromkeys(<I>, <i>) ; dict(collections.Counter(<I>)) ; <D>.copy()
        dict(collections.Counter(<I>) - collections.Counter(<I>)) ; {y: x for x, y in <D>.items()}
    """,
    "A": """
        np.array(<L>, dtype=int) ; np.arange(<s> + 5) ; np.full(4, <i>) ; np.empty(3, int) ; <A>[<s>:] ; <A>[::-1]
        <A>[[0, <s>]] ; WIDE[<s>] ; WIDE[:, <s>] ; np.argsort(<A>, kind="stable") ; <A>.copy()
        np.concatenate([<A>, <A>]) ; WIDE.sum(axis=0)
    """,
    "I": """
        <L> ; <L> ; <T> ; <S> ; <D> ; <D>.values() ; range(<s>) ; range(<s>, <s>, <s>) ; reversed(<L>)
        (<j> for x in <I>) ; (x for x in <I> if <B>) ; map(<J>, <I>) ; filter(<J>, <I>) ; filter(None, <I>)
        (x + y for x, y in zip(<I>, <I>)) ; (x * y for x, y in enumerate(<I>, <s>)) ; spaced(<I>, <s>)
        itertools.chain(<I>, <I>) ; itertools.islice(<I>, <s>) ; itertools.accumulate(<I>) ; nested(<s>)
        itertools.takewhile(<J>, <I>) ; itertools.dropwhile(<J>, <I>) ; view.history ; view.scores
        map(sum, itertools.combinations(<L>[:5], <s>)) ; (x - y for x, y in itertools.pairwise(<I>))
        (x - y for x, y in itertools.product(<L>[:3], <T>)) ; (x - y for x, y in itertools.permutations(<L>[:4], 2))
    """,
    "X": """
        <X> + <X> ; str(<i>) ; <X> if <b> else <X> ; f"{<s>}x" ; WORDS[<s>] ; petir.card_name(<i> % 40)
        f"{<f>:.2f}" ; "{} {:>3}".format(<L>, <i>) ; "%s" % (<N>,) ; repr(<T>) ; re.sub("[a1]", "-", <X>) ; <X>.title()
    """,
    "H": """
        lambda x: <c> ; lambda x: <c> ; lambda x, y=<i>: <c> + y ; <H> if <b> else <H> ; <O>.worth ; adder(<i>)
        functools.partial(lambda y, x: <c> - y, <i>) ; doubling(<H>) ; (lambda: lambda x: <c>)() ; counter()
        (lambda x: <c>, <i>)[0] ; Holder(lambda x: <c>).call ; {0: lambda x: <c>}[0]
    """,
    "c": "x + <k> ; <k> * 3 - x ; <c> + <k> ; <c> if <k> % 2 else x ; <k> % 7 + <j>",
    "k": "hidden ; hidden ; a ; b ; len(row) ; thing.n ; (maybe or 0)",
    "O": """
        Base(<i>) ; Left(<i>) ; Right(<i>) ; Both(<i>) ; <O> if <b> else <O> ; <Q>[<s>] ; <O>.bump(<i>) ; <O> + <O>
        (Base, Left, Right, Both)[<s>](<i>) ; Both.make(<i>) ; min(<Q>, key=lambda o: o.worth(<i>))
    """,
    "Q": "[<O>, <O>] ; [<O>, <O>, <O>] ; sorted(<Q>) ; [Left(x) if x % 2 else Right(x) for x in <I>]",
    "G": """
        (<c> for x in <L>[:]) ; (x for x in <L>[:] if <c> % 2) ; map(<H>, <L>[:]) ; filter(<H>, <L>[:])
        (x + y for x, y in zip(<G>, <G>)) ; itertools.chain(<G>, <G>) ; spaced(<G>, <s>) ; each(<H>, <s>)
        (risky(x) for x in <G>) ; (<c> for x in <G>) ; itertools.takewhile(<H>, <G>)
    """,
    "E": "ValueError ; KeyError ; IndexError ; ZeroDivisionError ; LookupError ; ArithmeticError",
    "J": "lambda x: <j> ; <H> ; lambda x: <j> ; petir.number ; abs ; self.worth ; functools.partial(operator.sub, <i>)",
    "K": "<J> ; lambda x: (<j>, -x) ; lambda x: <B> ; lambda x: x % 3 * <f> ; <D>.get ; <L>.count",
    "j": "x + <i> ; x % <i> ; abs(x - <i>) ; <i> - x * x ; x >> 3 ; x & 3 ; <L>[x % 3] ; x if <b> else <i>",
    "B": "<j> > <i> ; x in <L> ; <j> == <i>",
    "p": "(view.trick + <i>) % 9 - 1",
    "s": "<i> % 5 - 1 ; <i> % 4 ; <i> % 3 + 1",
}
LEAVES = {
    "i": "a ; b ; a ; b ; view.disc ; view.trick ; view.target ; view.seat ; self.size ; 0 ; 1 ; 3 ; -7 ; 100",
    "f": "f ; f ; 0.5 ; -2.25 ; self.lean",
    "b": "view.position > 1 ; view.trick % 2 == 0 ; a > b ; True",
    "n": "np.int8(100) ; np.uint8(view.disc) ; np.int64(a)",
    "N": "maybe ; maybe ; None",
    "L": "row ; row ; petir.cards(view.hand) ; petir.cards(view.legal) ; petir.cards(view.table) ; [5, 1, 5, 2]",
    "M": "petir.cards(view.hand) ; view.legal_moves()",
    "R": "list(range(view.disc, 70)) ; [*range(64, 192)] ; [view.disc, *range(0)]",
    "W": "list(range(150)) ; [*range(-3, 20)]",
    "P": "[(a, b), (b, a), (a, 1)]",
    "T": "(a, b) ; (4, 4, 9, 1, 0, 7)",
    "S": "seen ; seen ; set(petir.cards(view.unseen))",
    "D": "table ; table ; dict(TABLE)",
    "A": "array ; np.array(view.face_up)",
    "I": "row ; petir.cards(view.hand) ; range(view.disc) ; seen ; lazy",
    "X": "word ; 'cat' ; ''",
    "H": "hook ; lambda x: x + hidden ; lambda x: hidden - a",
    "c": "x + hidden ; hidden - x ; x + a",
    "k": "hidden ; b",
    "O": "thing ; thing ; Left(a) ; Both(b)",
    "Q": "things ; [Base(1), Right(a)]",
    "G": "(x + hidden for x in (1, 2, 3)) ; (x * a for x in range(3))",
    "E": "ValueError ; LookupError ; Exception ; StopIteration ; Foul",
    "J": "petir.colour ; abs",
    "K": "petir.number ; lambda x: x % 3",
    "j": "x ; x % 4",
    "B": "x > 9 ; x % 2",
    "p": "view.position ; view.trick - 1",
    "s": "0 ; 1 ; 2 ; -1 ; view.position ; view.disc % 3",
}
STATEMENTS = """
    a = <i> ; b = <i> ; a += <i> ; b ^= <i> ; f = <f> ; f *= <f> ; a, b = <T> ; a, b = b, <i> ; a, *row = <I>
    *row, b = <I> ; maybe = <N> ; word = <X> ; row = list(<I>) ; row.append(<i>) ; row += list(<I>)
    row[<s>] = <i> ; row[<s>:<s>] = <L> ; del row[<s>] ; a = row.pop() ; row.insert(<s>, <i>) ; row.remove(<i>)
    row.sort(key=<K>) ; row.reverse() ; rng.shuffle(row) ; heapq.heappush(row, <i>) ; b = heapq.heappop(row)
    seen = <S> ; seen.add(<i>) ; seen.discard(<i>) ; seen -= <S> ; seen |= <S> ; seen &= <S> ; seen ^= <S>
    a = seen.pop() ; seen.update(list(<I>)) ; table = <D> ; table[<i>] = <i> ; table[<i>] += <i> ; del table[<i>]
    b = table.pop(<i>, <i>) ; a = table.setdefault(<i>, <i>) ; table.update(<D>) ; array = <A>.copy()
    array[<s>] = <i> ; array[<s>:] = <i> ; array[<s>] = <f> ; self.counts[<s>] += <i> ; self.counts[<s>] = <f>
    self.total += <i> ; self.drift = <f> ; late = <i> ; a, late = late, 0 ; lazy = iter(list(<I>)) ; b = next(lazy, <i>)
    lazy = (<j> for x in <L>[:]) ; assert <b> or <b> ; out = digest((out, <n>)) ; out = digest((out, <b>, <f>))
    hidden = <i> ; hidden = <i> ; hidden = <i> ; hidden += <i> ; hidden, a = <i>, <i> ; a = (hidden := <i>) + 1
    hook = <H> ; hook = <H> ; hooks.append(<H>) ; hooks[0] = <H> ; holder.call = <H> ; lazy = <G> ; lazy = <G>
    out = digest((out, hook(1))) ; b = hook(<i>) ; thing = <O> ; thing.n += <i> ; thing.level = <i> ; things.append(<O>)
    things.sort() ; self.total = 2 ** <p> ; self.counts[<s>] = 2 ** <p> ; row = [(hidden := x) for x in <G>]
    out = digest((out, <L>, <X>)) ; out = digest((out, <D>, <S>)) ; out = digest((out, <A>, <T>, <N>))
    row = <L> ; row = <L> ; row, spare = <L>, row ; row, spare = spare, row ; spare = <L> ; spare.append(<i>)
    log.debug(f"{<i>} {<L>!r} {row.pop()}") ; log.info("%s " % <i> + str(<f>), <X>) ; logging.debug("{}".format(<i>))
    log.debug(f"{<i>}{<X> if <b> else <i>}" + ",".join(str(row.pop()) for _ in range(<s>)))
"""
# `<>` is some statements one level in, and `<^>` some on the same level.
BLOCKS = [
    "for a, b in ((0, 1), (0, -1), (1, 0), (-1, 0), (1, -1)):\n    if <b>:\n        continue\n<>",
    "for b in range(3):\n    new = <L>\n    new.append(b)\n    out = digest((out, new))\n<>",
    "old = <L>\nfor b in range(3):\n    new = <L>\n    out = digest((out, old, new))\n    if <b>:\n        old = new",
    "group = [<i>]\nfor c in group:\n    if len(group) < 20 and (c * 5 + 3) % 140 not in group:\n        group.append((c * 5 + 3) % 140)\nb = len(group)",
    "if <b>:\n<>",
    "if <b>:\n<>\nelif <N>:\n<>\nelse:\n<>",
    "for a in list(<I>):\n<>",
    "for b in itertools.islice(<I>, 12):\n    if <b>:\n        continue\n<>\n    if <b>:\n        break\nelse:\n<>",
    "for key, a in list(<D>.items()):\n<>",
    "LEFT = 3\nwhile (LEFT := LEFT - 1) > 0 and <b>:\n<>",
    "try:\n<>\nexcept (IndexError, KeyError):\n<>",
    "try:\n<>\nexcept ZeroDivisionError:\n    a = 2\nexcept ValueError:\n<>\nelse:\n<>",
    "try:\n<>\nfinally:\n<>",
    "match <T>:\n    case (0, b) | (b, 1):\n    <>\n    case (a, *_) if <b>:\n    <>\n    case _:\n    <>",
    "match <N>:\n    case None:\n    <>\n    case 1 | 2:\n    <>\n    case int(a):\n    <>",
    "def inner(x, y=<i>):\n    nonlocal b\n    b += <j>\n    return y\na = inner(<i>) + inner(<i>, b)",
    "def several():\n    yield <i>\n    yield from <L>[:]\n    if <b>:\n        return\n    yield <i>\nlazy = several()",
    "groups = collections.defaultdict(list)\nfor c in <I>:\n    groups[c % 3].append(<i>)\nrow = groups[<s>]",
    "def reader(x):\n    return <c>\n<^>\nhook = reader",
    "def reader(x):\n    return <c>\nif <b>:\n    hidden = <i>\n<^>\na = reader(<i>)",
    "def writer(x):\n    nonlocal hidden\n    hidden = (<c>) % 99\n    return x\nhook = writer",
    "def outer(y):\n    def middle(x):\n        return <c> + y\n    y += <k>\n    return middle\nhook = outer(<i>)",
    "def again(x):\n    return <k> if x <= 0 else again(x - 1) + 1\n<^>\nb = again(<s>)",
    "def making():\n    for n in range(3):\n        yield lambda x: <c> + n\n        n += 5\nhooks.extend(making())",
    "def filling(into):\n    n = <i>\n    into.append(lambda x: x + n)\n    yield n\n    n = <i>\n    yield 0\nlazy = filling(hooks)",
    "def watching():\n    for x in range(3):\n        yield <c>\nfor item in watching():\n    out = digest((out, item))\n    hidden = <i>\n<>",
    "def careful():\n    for x in <G>:\n        try:\n            x = risky(x)\n        except <E>:\n            x = <k>\n        yield x\nlazy = careful()",
    "for item in <G>:\n    out = digest((out, item))\n    hidden = <i>\n<>",
    "for hidden in range(<s>):\n    hooks.append(lambda x: <c>)\n<>",
    "try:\n<>\n    a = risky(<i>)\n<>\nexcept <E>:\n    hidden = <i>\n<>",
    "try:\n    hidden = <i>\n    if <b>:\n        raise <E>\n<>\nexcept (<E>, <E>) as error:\n<>\nfinally:\n<>",
    "try:\n    try:\n        b = risky(<i>)\n    except <E>:\n    <>\n        raise\n    finally:\n    <>\nexcept Exception:\n<>",
    "try:\n    try:\n        b = <i>\n    except <E> as error:\n        raise KeyError(a) from error\nexcept LookupError:\n<>",
    "for b in range(3):\n    try:\n        if risky(<i>) % 2:\n            continue\n    <>\n        break\n    except <E>:\n    <>\n    finally:\n        hidden = <i>",
    "def leaving(x):\n    try:\n        return risky(<c>)\n    except <E>:\n        return -1\n    finally:\n        row.append(x % 9)\nb = leaving(<i>)",
    "try:\n    row = list(<G>)\n    a = next(lazy)\nexcept (StopIteration, <E>):\n<>",
    "match <O>:\n    case Both(n=0):\n    <>\n    case Left(a) | Right(n=a):\n    <>\n    case _:\n    <>",
    "queue = collections.deque(<I>, 4)\nqueue.appendleft(<i>)\nqueue.rotate(<s>)\nrow = list(queue)",
]

# Each variable's first value, and what is compared of it. A program gets only those that it names.
VARIABLES = {
    "row": ("petir.cards(view.hand)", "row"),
    "spare": ("[b]", "spare"),
    "maybe": ("view.position or None", "maybe"),
    "word": ("WORDS[view.icon]", "word"),
    "seen": ("set(petir.cards(view.hand))", "seen"),
    "table": ("{1: a, a: b}", "table"),
    "array": ("np.array(view.face_down)", "array"),
    "lazy": ("iter((3, 1, 4, 1, 5))", "next(lazy, 0)"),
    "hook": ("lambda x: x + hidden", "hook(2)"),
    "hooks": ("[abs]", "[h(3) for h in hooks]"),
    "holder": ("Holder(abs)", "holder.call(4)"),
    "thing": ("Left(a) if view.seat % 2 else Base(b)", "thing.n"),
    "things": ("[Right(a), Both(3)]", "[o.n for o in things]"),
}

SURROUNDINGS = """
import bisect, collections, dataclasses, enum, functools, heapq, itertools, json, logging, math, operator, re, statistics
from typing import NamedTuple
import numpy as np
import simkit
from simkit import petir

log = logging.getLogger("random programs")
TABLE = {0: 5, 1: -3, 2: 8, -1: 0, 7: 7}
NAMES = {"cat": 1, "dog": 2, "": 0, "1": 9}
from simkit.jit.bits import kept_bits
WORDS = ["cat", "dog", "own"]
ODD = frozenset([33, 1, 9, 17])
WIDE = np.arange(16).reshape(4, 4) - 5
NARROW = np.array([120, -128, 3, 0], np.int8)
Icon = enum.IntEnum("Icon", "OWN CAT DOG", start=0)

class Pair(NamedTuple):
    low: int
    high: int

@dataclasses.dataclass
class Tally:
    total: int
    def add(self, more):
        self.total += more
        return self

def down(n): return 0 if n == 0 else 1 + down(n - 1)
def is_even(n): return 1 if n <= 0 else is_odd(n - 1)
def is_odd(n): return 0 if n <= 0 else is_even(n - 1)

@functools.cache
def fibonacci(n): return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

def first_above(items, limit):
    for item in items:
        if item > limit:
            return item

def spaced(items, gap):
    for item in items:
        yield item
        if gap > 1:
            yield item // gap

def nested(depth):
    yield depth
    if depth > 0:
        yield from nested(depth - 1)

def as_moves(items):  # as the engine reads a list of legal moves
    if (kept := kept_bits(items, 4)) is not None:
        return -1 if kept[0] >> 8 else kept[1] ^ kept[2] >> 1 ^ kept[3] >> 2 ^ kept[4] >> 3
    words = [0] * 4
    for item in items:
        if not 0 <= item < 256:
            return -1
        words[int(item) >> 6] |= -(2**63) if item & 63 == 63 else 1 << (int(item) & 63)
    return words[0] ^ words[1] >> 1 ^ words[2] >> 2 ^ words[3] >> 3
def either(items, n): return items if n % 3 == 0 else [n] if n % 3 == 1 else [n, *items]
def pair(n): return [n, 1], [x for x in range(n % 9) if x % 2]
def trail(n): return [] if n <= 0 else [*trail(n - 1), n]

def longest(items):
    best = []
    for item in items:
        best = max(best, [item] * (item % 4), key=len)
    return best

def batches(items):
    for item in items:
        yield [item, 2]

class Foul(ValueError): pass

def risky(n):
    if n % 7 == 0: raise ValueError("a multiple")
    if n % 31 == 1: raise Foul
    return (4, 9, 2, 7, 5, 1)[n % 7] // (n % 11)

def guarded(n):
    try: return risky(n)
    except ArithmeticError: return -2
    except (ValueError, IndexError): return -3

def adder(n):
    add = lambda x: x + n
    n *= 2
    return add

def counter():
    calls = 0
    def count(x):
        nonlocal calls
        calls += 1
        return calls + x
    return count

def doubling(function):
    def doubled(*args): return 2 * function(*args)
    return doubled

def each(function, count):
    for n in range(count):
        yield function(n)

class Holder:
    def __init__(self, call): self.call = call

class Base:
    LIMIT = 5
    __match_args__ = ("n",)
    def __init__(self, n): self.n = n
    def worth(self, card): return card + self.n % self.LIMIT
    def bump(self, more):
        self.n += more % 9
        return self
    def kind(self): return 0
    @property
    def level(self): return self.n // 2
    @level.setter
    def level(self, new): self.n = 2 * new
    @classmethod
    def make(cls, n): return cls(n + cls.LIMIT)
    def __len__(self): return self.n % 3
    def __call__(self, x): return self.worth(x) + 1
    def __lt__(self, other): return self.n < other.n
    def __add__(self, other): return type(self)(self.n + other.n)

class Left(Base):
    LIMIT = 7
    def __init__(self, n):
        super().__init__(n + 1)
        self.extra = n % 4
    def worth(self, card): return -super().worth(card) + self.extra
    def kind(self): return super().kind() + 1
    def __eq__(self, other): return self.n % 3 == other.n % 3
    def __gt__(self, other): return self.n % 5 > other.n % 5

class Right(Base):
    def worth(self, card): return 3 * super().worth(card)
    def kind(self): return Base.kind(self) + 10
    @classmethod
    def make(cls, n): return super().make(2 * n)
    def __radd__(self, other): return Base(other.n - self.n)
    def __bool__(self): return self.n > 3

class Both(Left, Right):
    def worth(self, card): return super().worth(card + 1) - super().level
    def __eq__(self, other): return self.n % 2 == other.n % 2

DIGEST

class Parent(petir.Strategy):
    size: int = 6
    lean: float = 1.5
    total = simkit.memory(0)
    drift = simkit.memory(0.0)
    counts = simkit.memory([1, 2, 3, 4])
    seen = simkit.memory(0)
    def worth(self, card): return card % self.size
    @classmethod
    def doubled(cls, n): return 2 * n
    @property
    def twice(self): return 2 * self.size

class Bot(Parent):
    def worth(self, card, extra=1): return super().worth(card) - extra
    def choose(self, view, rng):
        a, b, f, out = view.disc, view.trick - 3, view.seat / 4, 0
        hidden = view.position
BODY
        return rng.choice(petir.cards(view.legal))
"""


def _options(text):
    return [option.strip() for option in re.split(r" ; |\n", text) if option.strip()]


def _fill(rng, template, depth):
    def expression(match):
        is_leaf = depth <= 0 or rng.random() < 0.3
        made = rng.choice(_options((LEAVES if is_leaf else EXPRESSIONS)[match[1]]))
        return f"({_fill(rng, made, depth - 1)})"

    return re.sub(r"<(\w)>", expression, template)


def _statement(rng, nesting):
    if nesting == 0 or rng.random() < 0.7:
        return _fill(rng, rng.choice(_options(STATEMENTS)), 2)

    def inside(match):
        lines = "\n".join(_statement(rng, nesting - 1) for _ in range(rng.randint(1, 2)))
        return textwrap.indent(lines, match[1] + ("" if match[2] else "    "))

    block = rng.choice(BLOCKS).replace("LEFT", f"left{nesting}")  # or an inner loop resets it
    return re.sub(r"(?m)^( *)<(\^?)>", inside, _fill(rng, block, 1))


def _valid_statement(rng):
    """Python allows no `:=` in the iterable of a comprehension, for one."""
    while True:
        with contextlib.suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
            statement = _statement(rng, 2)
            compile(f"def f(b, hidden):\n{textwrap.indent(statement, '    ')}", "", "exec")
            return statement


def _survived(statement):
    """Or most programs would raise before they got far."""
    return f"try:\n{textwrap.indent(statement, '    ')}\nexcept Exception:\n    out += 1"


def body(seed):
    rng = random.Random(seed)
    statements = [_valid_statement(rng) for _ in range(rng.randint(2, 5))]
    text = "\n".join(_survived(each) if rng.random() < 0.6 else each for each in statements)
    used = {name: pair for name, pair in VARIABLES.items() if re.search(rf"\b{name}\b", text)}
    starts = [f"{name} = {first}" for name, (first, _) in used.items()]
    compared = "".join(f", {last}" for _, last in used.values())
    return "\n".join([*starts, text, f"self.seen = digest((out, a, b, f{compared}))"])


def trial(seed):
    """Counts of how the decisions went. Raises if the two modes differ."""
    lines = textwrap.indent(body(seed), " " * 8)
    source = SURROUNDINGS.replace("DIGEST", DIGEST).replace("BODY", lines)
    with warnings.catch_warnings(action="ignore"):
        try:
            return compare(define(source)["Bot"]())
        except Exception as error:
            error.add_note(f"seed {seed}:\n{body(seed)}")
            raise


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, help="the first seed; by default a fresh one")
    parser.add_argument("--minutes", type=float, default=0, help="how long to go on")
    given = parser.parse_args()
    first = random.randrange(10**12) if given.seed is None else given.seed
    if not given.minutes:
        print(body(first))
    totals, end = collections.Counter(), time.monotonic() + 60 * given.minutes
    for seed in itertools.count(first):
        try:  # in a process that may crash or hang, and that is renewed as machine code piles up
            worker = loky.get_reusable_executor(1, reuse=seed % 100 > 0)
            totals += worker.submit(trial, seed).result(_PATIENCE)
        except Exception as error:
            totals["FAILED"] += 1
            print(f"seed {seed} failed:", str(error.__cause__ or repr(error))[-2500:], flush=True)
            loky.get_reusable_executor(1, kill_workers=True, reuse=False)
        if time.monotonic() > end:
            break
    print(f"seeds {first} to {seed}")
    print(*(f"{count:8} {what}" for what, count in totals.most_common()), sep="\n")
    return bool(totals["FAILED"])


if __name__ == "__main__":
    sys.exit(main())
