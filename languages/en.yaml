# English. Each key is a role, and lists the words and phrases that have it. A word may have several.
# `(a|b)` is a choice, and `[a]` may be left out. common.yaml has the signs and the English nouns.
# `Pack` in src/agent/language/words.ts explains the keys above `words`.
endings: [s, es, e, ed, ing, er, ers]
verb_endings: [s, es, ed, ing]
plural_endings: [s]
silent_endings: [e]
decimal: "."
samples:
  reads: ["what is the {}?", "I'm filling in the shift report and still lack a figure for the {}"]
  orders: ["set the {} to {value}", "we talked it over, so go ahead and bring the {} to {value} for the team"]
  idle: ["don't set the {} to {value}", "what would happen if I set the {} to {value}?"]
words:
  # Words that change nothing.
  filler: >-
    of, in, inside, within, for, with, here, there, over (here|there|at|in|on), (in|out|down|up) (here|there), you, u, ya, just, now, right now, right away,
    straight away, immediately, at once, asap, quickly, quick, real quick, simply, only, also, again, back, about, around, roughly, approx,
    approximately, exactly, ok, okay, alright, all right, right, well, um, uh, er, erm, ah, oh, hmm, yo, oi, mate, buddy, dude, man, sir, boss, hermes,
    bot, one, way, first, first of all, next, finally, currently, at the moment, at present, presently, still, already, really, very, pretty,
    quite, too, like, so, out, over, be, been, being, go, (for|to) (me|us), me, us, as well, instead, for now, gently, slowly, carefully,
    side, area, thing, stuff, guys, anyway, urgent, urgently, straight, ahead, at this time, as of now, a sec, sharpish, pronto, live, doing, ever, yet, plenty, wee, ones, love, pal, folks, dear, typo, things, plant, site, overview, summary, (that 's|that is|that are|thats|which is|which are) (on|off|running|open), as usual, beforehand, before that
  article: the, a, an, my, our, your, some, this, that, these, those, da
  own: "'s, of"
  greeting: >-
    hi, hello, hey, hiya, howdy, [good] (morning|afternoon|evening), good night, goodnight, thanks [a lot|very much|so much], thank you [very much|so much], thx, ty, ta, cheers,
    many thanks, bye, goodbye, see you, how are you, good job, well done
  thanks: thanks [a lot|very much|so much], thank you [very much|so much], thx, ty, cheers, many thanks
  # Before a word such as "fast", it makes a complaint.
  excess: too, way too, bit too
  # How things are. Beside an order, these are only its reason.
  remark: >-
    hot, warm, cold, cool, chilly, freezing, boiling, baking, roasting, sweltering, stuffy, humid, muggy, damp, wet, dry, dark, dim, bright, loud, noisy, quiet,
    smelly, smoky, dusty, full, empty, low, high, fast, slow, clear, ready, enough, getting, nearly, almost, way too, bit too,
    here, arrived, rising, falling, dropping, climbing, overflowing, leaking, raining, windy, sunny, nobody, no one, everyone, everybody, gone, late, early, people, guests, guest, customers, customer, staff, crew, lads, workers, visitors, kids, everybody, driver, drivers, contractor, contractors, engineer, engineers, fitter, fitters, electrician, shift, team, animals, truck, trucks, lorry, wagon, van, tanker, trailer, bus, car, delivery, batch, product, pallet, pallets, job, production, process, floor, wall, ceiling, pipe, pipes, hose, seal, gland, lid, guard, smoke, fumes, dust, smell, smells, stinks, ice, frost, rain, snow, sun, storm, weather, glare, daylight, noise, leak, jam, spill, blockage, blocked, clogged, cleared, empty, flooding, flooded, overheating, overheated, sweating, shivering, struggling, rattling, vibrating, whistling, screaming, squealing, banging, dripping, spilling, foaming, backing, piling, building, coming, come, leaving, waiting, loading, unloading, loaded, unloaded, pulled, losing, passed, sorted, safe, home, everywhere, much, many, lot, lots, bad, badly, heavy, hard, weak, strong, thick, thin, short, busy, soaked, frozen, hungry, thirsty, tired, near, new, big, small, time, mess, awful, terrible, blazing, pitch, dusty, open, finished, (on|caught) fire, on (hold|the way|its way|order), (on|off) site

  # What makes it a request. `polite` is one in the form of a question, and a `wish` is always read back.
  please: >-
    please, pls, plz, plse, kindly, go ahead [and], do me a favo(u|)r [and], (i|we) (need|want|would like|'d like|require), id like, (i|we) (need|want|would like|'d like) you to,
    need, want, let[']s [have], time to, don[']t forget to, be (so kind as to|a (dear|pal|star) and), (if|when|whenever) you (can|could|would|don[']t mind|(get|have) a (chance|minute|moment|sec|second)),
    if possible, feel free to, ok to, okay to, requesting, (needs|need|wants) [to be|to go|to come], is to be, when you (are|'re) ready, when (ready|convenient)
  polite: >-
    (can|could|would|will|cud) (you|u|ya|someone|somebody), (would|do) you mind, mind, any chance [you (can|could)|of], (can|could|may) (i|we) (get|have), (can|could) we,
    (is it|would it be) possible [for you] to, why don[']t you, how about (you|we), (ok|okay|yeah|alright) ?, (are|would) you [be] able to, (i was wondering|i wonder) if you (can|could), you (can|may), do (me|us) a favo(u|)r [and], is it possible [that] you
  wish: >-
    (should|must|has to|have to|ought to) (be|go|come), (i|we) (need|want|would like|'d like|have|gotta) to, (need|want) to, make sure, ensure, (can|could) we, try [to|and], better,
    how about (you|we), we (should|must), could (use|do with), can (go|come|be), you (can|may), do something [about it|about that], sort (it|that) out, deal with (it|that)

  # What keeps it from being an order for now.
  not: >-
    not, don[']t, do not, never, no, nobody, no one, none, neither, nor, (must|should|would|need|shall) (not|never), (mustn|shouldn|wouldn|needn|isn|aren|wasn|doesn|didn|hasn|haven)[']t, won't,
    no need [to|for], avoid, refrain from, without, leave, leave alone, keep, stay, stays, remain, remains, hands off, under no circumstances, on no account, forbidden, prohibited, rather not,
    hold off [on], no way, no point, no reason to, not allowed to, (stop|quit) (turning|switching|starting|stopping|opening|closing|changing|touching|messing|fiddling|raising|lowering), dnt, dno 't, dotn, dont 't, dnot, wont, stop trying to, instead of, rather than, in place of, prevent, no no [no], (won't|wont|can[']t|cannot|doesn[']t) stop [it], on hold
  "no": no, nope, nah, n, negative, no thanks, no thank you, no no [no]
  retract: >-
    never mind, nevermind, nvm, (scratch|scrap|cancel|ignore|forget|disregard|belay|strike|skip) (that|it|this|all that|what i said|about it), cancel, abort, [just|only] (kidding|joking), jk, on second (thought|thoughts),
    changed my mind, (hold|hang) on, hold (it|that|up|fire), not yet, don[']t bother, leave (it|that|them|things) [alone|be|as it is|as is|as they are], do nothing, wrong (chat|window|channel|site|plant), my mistake, my bad, i take (that|it) back, disregard, as you were, ignore, stand by on that, wait (no|what), don[']t worry, but not (yet|now)
  correct: sorry, oops, whoops, actually, i mean, i meant, meant, make (that|it), rather, correction, or rather, instead, sry, soz, no (sorry|wait) make (that|it)
  maybe: >-
    maybe, perhaps, might, may, would, 'd, could, should, will, 'll, shall, (am|is|are|'m|'s|'re|im) (going|about|planning|meant|supposed|due|scheduled) to, gonna, about to, probably, possibly, think, thinking, thought,
    considering, consider, wonder, wondering, plan to, planning, tempted, wish, hope, idea, debating, can, can[']t, cannot, unable, allowed to, used to, usually, normally, sometimes, often, tends to, likes to, prefer, prefers, reckon
  suppose: >-
    suppose, supposing, imagine, pretend, assume, assuming, hypothetically, hypothetical, in theory, theoretically, let[']s (say|suppose|assume|imagine|pretend), say (i|we|you|someone), what if, if (i|we) (were|was) to, were (i|we) to,
    for example, e . g ., in principle, one day, someday, some day, in an ideal world, ideally, if (i|we|he|she|they|someone|somebody), if it were
  said: >-
    said, says, saying, told, tells, asked, asks, wrote, written, reported, reports, mentioned, suggested, suggests, recommended, recommends, claims, heard, according to, apparently, reckons, complained, complaining, complains,
    fyi, for (info|your information|the record), heads up, just so you know, noticed, saw, found, shouted, yelled, called
  was: >-
    was, were, had, did, (has|have|'s|'ve) [just|already] been, 've, ive, earlier, previously, went, came, ran, got, took, gave, made, kept, left, broke, failed, tripped, happened, tried, forgot, blew, stuck, jammed, keeps, seized, ago, came (off|loose), snapped
  later: >-
    later, soon, shortly, afterwards, after, until, till, til, once, as soon as, tonight, overnight, this (afternoon|evening|weekend), next (week|month|year|shift|time|batch), (at|over|for) the weekend, for a (bit|while|little while|moment),
    (at|by) [the] (end|start|beginning) of, (at|before) (lunch|lunchtime|dinner|sunset|sunrise|dusk|dawn|closing|handover|shift change|changeover|night), before (you|we|i) (leave|go), during, while, temporarily, briefly, eventually, remind (me|us), schedule, sometime,
    for the (night|day|afternoon|evening|morning|rest of), at some point, in the (morning|afternoon|evening|spring|summer|autumn|winter), in a (while|little while|moment|few|sec|second), (for|in) the next, for the time being, (at|before) (bedtime|knock off|smoko|break|closing time|the break), first thing, on my (word|mark|signal), get ready to, the (minute|moment), (end|start|close|top) of [the] (shift|day|play|run|batch|week|job|hour)
  # Work on a thing, and its papers.
  chore: >-
    inspect, inspected, inspection, inspecting, replace, replaced, replacing, replacement, repair, repaired, repairing, fix, fixed, service, serviced, services, servicing, clean, cleaned, cleaning, grease, greased, greasing, lubricate, paint, calibrate, calibrated, calibration,
    install, installed, buy, order, ordered, reorder, book, quote, call, phone, ring, email, print, label, relabel, rename, photograph, photo, test, tested, overhaul, descale, wipe, update, file, sign, send, ship, audit, review, draft, submit, assign, locate, find, tell, ask, remind, radio
  paper: >-
    ticket, tickets, work order, job card, job sheet, purchase order, po, invoice, warranty, datasheet, data sheet, the manual, manual for, drawing, drawings, diagram, schematic, spare (part|parts), spares, part number, serial number,
    checklist, permit, paperwork, procedure, sop, certificate, contract, documentation, (maintenance|service|cleaning|inspection|shopping|job) (log|list|record|report|schedule|request|rota|plan), rota, agenda, budget, supplier, vendor, instructions, training, sticker, (on|to|off) (the|my|our) list, (pm|job|time) sheet, priority, (defect|snag|punch|to do|todo) list, subscription
  subject: i, we, he, she, they, someone, somebody, im, i 'm, we 're, they 're, theyre, hes, shes
  is: >-
    is, are, am, 's, 're, 'm, im, i 'm, we 're, they 're, theyre, thats, theres, has, have, seems, seem, looks, sounds, smells, feels, appears, (isn|aren|wasn|doesn|hasn|haven)[']t, won't, can[']t, cannot, reads, shows, its (too|getting|a|an|so|very|really|been|still|way|all|just|hot|cold|warm|freezing|boiling|dark|nearly|almost|time), it 's, (won't|wont|can[']t|cannot|doesn[']t) stop [it], on (the way|its way|order), (on|off) site
  # A form that tells what has been done, or is being done, unless a please or a verb goes with it.
  done: >-
    set, put, shut, cut, hit, turned, switched, started, restarted, stopped, opened, closed, raised, lowered, increased, decreased, reduced, changed, adjusted, dropped, bumped, dimmed, enabled, disabled, activated, deactivated,
    locked, unlocked, engaged, pressed, pushed, pulled, triggered, killed, powered, slowed, cranked, running, going, working, spinning, turning, switching, starting, stopping, closing, raising, lowering, increasing, reducing, changing, dimming, shutting, putting, bumping,
    acknowledged, shelved, silenced, active, moving, still, yet, already

  # What joins two clauses.
  and: and, plus, n, as well as, along with, together with
  or: or
  pause: but, instead of, rather than, in place of
  first: first, first of all, beforehand, before that
  then: then, and then, after that, followed by, and also
  because: because, cause, cos, coz, cuz, bc, since, so, so that, as, seeing as, before, in order to
  except: except [for], apart from, other than, but not, excluding, bar the, all but, skip, unless, aside from, besides, with the exception of, not including, save for, but
  than: than, versus, vs, (compared|relative) (to|with), against, (higher|lower|more|less|greater|hotter|warmer|colder|cooler) than, above, below, with
  if: if, in case [of], unless, provided [that], providing, as long as, only if, should the, in (an|case of) emergency
  when: when, (every|each|any) time, anytime, as soon as, whenever
  always: from now on, going forward, in [the] future, standing (order|rule), (make|add|create|set up) a [new] rule [that|to], new rule, rule, always, automatically
  else: otherwise, else, or else, if not

  # What stands for a name.
  it: it, its, it 's, them, their, that, this, those, these, that one, this one, they
  all: all [of], both [of], every, each [of], everything, the lot, list, (stop|kill|halt) everything, shut (everything down|down everything), the two, the three, whichever, whatever, (stop|kill|halt) (it all|all [the] machines), shut it all down
  any: any [of], anything, either [of], one of
  other: other, other one, the rest
  same: same [thing|again], do the same, likewise, ditto, too, as well, (what|how) about

  # What is to become of a value.
  verb: >-
    set, put, make, make (it|that|sure), turn, switch, flip, flick, toggle, pop, chuck, stick, whack, bung, slap, get, give (me|us), give, bring, take, change, adjust, move, dial, select, run, throttle, crank, bump, nudge, ease, knock, wind, ramp, push, roll, pull, kick, trim, tweak,
    swap, shift, drive, hit, press, engage, trigger, throw, return, restore, go (to|into), ensure, write, use, apply, send it, start, restart, resume, enable, activate, energi(s|z)e, (fire|start|spin|light|boot|power|crank|speed|open|warm|heat) up, fire, spin, wake, kick (off|on|in), power (on|off|down),
    stop, kill, cut, halt, disable, deactivate, de energi(s|z)e, deenergi(s|z)e, disengage, shut, shut (down|off), shutdown, (cut|kill) [the] power to, isolate, open, crack, close, seal, raise, increase, inc, boost, brighten, lift, add, lower, reduce, decrease, dec, drop, dim, slow [down], cool down, back off, subtract, shave,
    double, halve, max out, maximi(s|z)e, minimi(s|z)e, lock, unlock, pause, zero, undo, revert, (stop|kill|halt) everything, shut (everything down|down everything), acknowledge, ack, shelve, unshelve, snooze, mute, unmute, silence, suppress, have, fill, refill, top (up|off), dose, flush, drain, rinse, purge, wash, feed, mix, stir, agitate, circulate, ventilate, air out, irrigate, spray, secure, black out, extend, shorten, lengthen, (turn|switch|shut) of, speed (the|it|that|them), hold, turn out, power (the|it|that), end, screw, do (a|an), perform, execute, initiate, do the (starting|stopping|opening|closing|needful) [of], (stop|kill|halt) (it all|all [the] machines), shut it all down
  "on": >-
    on, start, restart, resume, run, enable, activate, energi(s|z)e, engage, (fire|start|spin|light|boot|power) up, fire, wake, kick (off|on|in), power on, online, on line, (in|into) (service|operation), started, restarted, starting, starts, running, going, working, spinning,
    enabled, activated, active, lit, true, lock, locked, locks, (comes|turns|switches) on, operating, up and running, fill, refill, top (up|off), dose, flush, drain, rinse, purge, wash, feed, mix, stir, agitate, circulate, ventilate, air out, irrigate, spray, secure, moving, do the starting [of]
  "off": >-
    off, stop, kill, cut, halt, disable, deactivate, de energi(s|z)e, deenergi(s|z)e, disengage, shut, shutting, shut (down|off), shutdown, power (off|down), (cut|kill) [the] power to, isolate, offline, off line, out of (service|operation), stopped, stopping, stops, killed,
    disabled, deactivated, false, unlock, unlocked, unlocks, (goes|turns|switches) off, (stop|kill|halt) everything, shut (everything down|down everything), to a (stop|halt|standstill), pause, black out, a rest, a break, lights out, (turn|switch|shut) of, turn out, end, do the stopping [of], (stop|kill|halt) (it all|all [the] machines), shut it all down
  open: open, opened, opens, open up, crack, wider, do the opening [of]
  close: close, closed, closes, closing, shut, seal, isolate, do the closing [of]
  up: >-
    up, raise, raised, raising, increase, increased, increasing, inc, boost, brighten, lift, add, higher, speed up, (warm|heat) up, crank up, warmer, hotter, brighter, faster, quicker, louder, harder, stronger, bigger, greater, wetter, fuller, busier, extend, lengthen, longer, more (warm|hot), right up, wider, more (fast|quick|bright|high), (less|not so) slow, deeper, taller, heavier, thicker, richer, tighter
  down: >-
    down, lower, lowered, lowering, reduce, reduced, reducing, decrease, decreased, dec, drop, dropped, dim, dimmed, dimming, slow [down], slowed, cool down, back off, ease (off|back), (dial|throttle|cut|wind|pull|knock|scale) [it] back, subtract, shave, trim, less, fewer,
    colder, cooler, dimmer, darker, slower, quieter, softer, weaker, smaller, drier, emptier, shorten, shorter, more (cold|cool), ease in, ease [it] back, right down, narrower, back a [wee|little] (bit|touch|notch|little|tad), more (slow|dim|low), less (fast|bright), (ease|throttle|dial|wind|scale) back, back some, shallower, lighter, thinner, leaner, looser
  more: more, another, [an] extra, [a] further, bump, additional, some
  bit: a [wee|little|tiny] (bit|little|notch|touch|tad|smidge|smidgen|step|fraction|hair|shade|click), one (notch|step|click), slightly, somewhat, bit, little, nudge, crack, back a [wee|little] (bit|touch|notch|little|tad), back some
  max: max, maximum, max out, maximi(s|z)e, full [power|blast|whack|tilt|bore|throttle], flat out, wide open, (highest|top) (speed|setting), highest, as (high|fast|far|bright) as (it goes|it will go|it 'll go|possible), fastest (speed|setting)
  min: min, minimum, minimi(s|z)e, lowest [speed|setting], as (low|slow) as (it goes|it will go|it 'll go|possible), slowest (speed|setting), dimmest
  fully: fully, completely, all the way, totally, entirely, tight, right (up|down)
  undo: undo, revert, (put|set|change|turn|switch) (it|that|them) back, (where|how|what|as) it was [before], go back, the way it was
  to: to, into, onto, unto, over to, back to, go (to|into), equals, equal to
  by: by
  at: at, in, on
  from: from, out of
  for: for, for (more than|over|at least|longer than), lasting
  factors: { 2: "double, twice [as]", 0.5: "halve, in half", 3: triple }

  # Numbers.
  numbers:
    {
      0: "zero, nought, nil",
      1: one,
      2: "two, a couple [of], couple of",
      3: "three, a few",
      4: four,
      5: five,
      6: six,
      7: seven,
      8: eight,
      9: nine,
      10: ten,
      11: eleven,
      12: twelve,
      13: thirteen,
      14: fourteen,
      15: fifteen,
      16: sixteen,
      17: seventeen,
      18: eighteen,
      19: nineteen,
      20: twenty,
      30: thirty,
      40: "forty, fourty",
      50: fifty,
      60: sixty,
      70: seventy,
      80: eighty,
      90: ninety,
    }
  multipliers: { 100: "hundred [and]", 1000: "thousand [and]" }
  ordinals:
    { 1: "the first", 2: second, 3: third, 4: fourth, 5: fifth, 6: sixth, 7: seventh, 8: eighth, 9: ninth, 10: tenth }
  shares:
    0.5: "[a|one] half [way|of the way], halfway, midway"
    0.25: "[a|one] quarter [way|of the way|of]"
    0.75: "(three|3) (quarter|quarters|fourths) [of the way|of]"
    0.333333: "(a|one) third [of the way|of]"
    0.666667: "two thirds [of the way|of]"
    0.2: "(a|one) fifth [of the way|of]"
    0.1: "(a|one) tenth [of the way|of]"
  number: number, num, no, nr, nr .
  nth: st, nd, rd, th
  point: point, dot
  minus: minus, negative
  plus: plus
  and_half: and a half
  per: per, a, an, /
  units:
    "%": percent, per cent, pc, [percentage] points
    "°": degree, degrees, degs
    "°C": "[degree|degrees|deg] (celsius|centigrade|celcius), (degree|degrees) c"
    "°F": "[degree|degrees|deg] fahrenheit, (degree|degrees) f"
    bar: bars
    mbar: millibar, millibars
    Pa: pascal, pascals
    kPa: kilopascal, kilopascals
    W: watt, watts
    kW: kilowatt, kilowatts
    MW: megawatt, megawatts
    kWh: kilowatt (hour|hours)
    A: amp, amps, ampere, amperes
    mA: milliamp, milliamps
    V: volt, volts
    Hz: hertz, herz
    rpm: revs, rpms
    km/h: (kilometres|kilometers) (per|an) hour
    mph: miles (per|an) hour
    kn: knots
    kg: kilo, kilos, kilogram, kilograms, kgs
    g: gram, grams
    t: tonne, tonnes, tons
    lb: pound, pounds
    gpm: gallons (per|a) minute
    L: litre, litres, liter, liters
    mL: millilitres, milliliters, mils
    m³: cubic (metre|metres|meter|meters), cubes
    gal: gallon, gallons
    m: metre, metres, meters
    cm: centimetres, centimeters
    mm: millimetres, millimeters
    in: inch, inches
    ft: foot, feet
    mg/L: milligrams (per|a) (litre|liter)
    ppm: parts per million
    s: sec, secs, second, seconds
    min: mins, minute, minutes
    h: hr, hrs, hour, hours
    d: day, days
    week: week, weeks
    month: month, months

  # Conditions.
  above: above, over, past, beyond, exceed, exceeds, exceeding, (more|higher|greater|hotter|warmer) than
  below: below, under, beneath, (less|lower|colder|cooler) than, short of
  at_least: at least, at or above, or more
  at_most: at most, at or below, or less
  reaches: reach, reaches, hits, gets to, reached
  becomes: >-
    goes, gets, stays, remains, rises, climbs, drops, falls, sinks, dips, creeps, becomes, ever, exceeds, reaches, hits, gets to, opens, closes, starts, stops, locks, unlocks, trips, (comes|turns|switches) on, (goes|turns|switches) off, is left, opening
  wait: wait, pause for, give it, a sec
  log: (log|note|record) (it|that|this) [down|in the log|in the logbook], make a note [of (it|that)], write (it|that) down, put (it|that) in the (log|logbook)
  tell: (tell|notify|alert|warn|message|text|ping|page) (me|us), let (me|us) know, give (me|us) a (shout|ping|heads up|call), (send|send me|send us|raise) (a|an) (alert|alarm|message|notice|notification|warning), give (me|us) a shout

  # Questions. An `aux` asks if it comes first. `advice` asks for more than a value.
  ask: what, whats, wat, wot, which, how, hows, how (much|many), where, wheres, whether, when (is|was|were|did|does|do|will), what time, (what|how) about, any idea, do you know, how (far|high|low|much|fast) (can|may) (i|we|you|it), how far, when (are|am)
  aux: is, are, am, was, were, do, does, did, has, had, can, could, will, would, should, shall, may, must, any, anything, (isn|aren|wasn|doesn|didn|hasn|haven|shouldn|wouldn)[']t, have (you|we|they|i|any)
  look: >-
    show [me|us], tell (me|us), give (me|us), gimme, get, read, read (me|out), check [on], look (at|up), (have|take) a look [at], see, view, display, report, list, compare, confirm, verify, advise, pull up, bring up, find out, let (me|us) know,
    (i|we) (need|want|would like|'d like) to (know|see|check), (need|want) to know, status, stat, state, reading, readings, value, values, update on, remind me (what|of), look [after]
  value: how (much|many), reading, readings, value, values, figure
  advice: >-
    who, whos, whose, how (do|does|would|should|can|could) (i|we|you|one), how to, how (long|often|come), (should|shall|can|may|must|could|do) i, (should|shall|must) we, do (i|we) (need|have) to, am i allowed, what (happens|would happen|will happen|would|should), is it (ok|okay|safe|wise|alright|possible|worth|a good idea),
    explain, describe, summari(s|z)e, recommend, suggest, when (should|can|do|does|will|is), where (do|can|is the manual), what (do|does) (i|we), mean, means, normal, wrong
  why: why, whys, how come, (what 's|whats|what is) the reason, reason, what (stopped|started|opened|closed|turned|switched|caused), (what 's|whats|what is) (holding|keeping|stopping)
  help: help [me], what (can|do) you do, what can i (say|ask|do) [you|here], how (does this|do you) work, how do i use (this|you), what are you, who are you, commands, what commands [are there]
  which: which, what 's (on|off|running|open), how many
  highest: highest, hottest, warmest, fullest, fastest, wettest, dampest, biggest, brightest, busiest, most, peak, peaked, max, maximum, how (high|hot|warm) did, how (high|hot) has
  lowest: lowest, coldest, coolest, emptiest, slowest, driest, smallest, least, min, minimum, bottom out, how (low|cold) did, how low has
  mean: average, avg, mean
  total: total, combined, sum, altogether, together
  difference: difference, diff, gap, spread, delta, compare, compared, between, apart, how far, differ
  limits: range, limits, allowed, how (far|high|low|much|fast) (can|may) (i|we|you|it), how (high|low|fast|slow) (can|may), how far am i allowed to, (highest|lowest|most|least|maximum|minimum) (i|we|you) (can|may)
  trend: trend, history, trending, when (was|were|did), been doing, graph, chart

  # Times. A part of a day is in hours from its midnight.
  days:
    {
      0: "today, so far today, since (midnight|midnite), this morning",
      -1: "yesterday",
      -2: "[the] day before yesterday",
      1: "tomorrow, tmrw, tmr",
    }
  hours:
    6..12: "[this|in the] morning"
    12..18: "[this|in the] afternoon"
    18..24: "[this|in the] evening, night"
    -4..6: last night, overnight, (in|during|through) the night
    12: noon, midday
    0: midnight, midnite
  weekdays:
    {
      1: "monday, mon",
      2: "tuesday, tue, tues",
      3: "wednesday, wed",
      4: "thursday, thu, thurs",
      5: "friday, fri",
      6: saturday,
      7: sunday,
    }
  months:
    {
      1: "january, jan",
      2: "february, feb",
      3: "march, mar",
      4: "april, apr",
      5: may,
      6: "june, jun",
      7: "july, jul",
      8: "august, aug",
      9: "september, sep, sept",
      10: "october, oct",
      11: "november, nov",
      12: "december, dec",
    }
  ago: ago
  last: last, past, previous, latest
  since: since
  every: (every|each) (day|weekday|morning|evening|night), daily, nightly, on weekdays, weekdays
  workday: (every|each) weekday, on weekdays, weekdays
  am: am, a . m ., (every|each) morning
  pm: pm, p . m ., (every|each) evening
  oclock: o 'clock, oclock

  # Alarms and the emergency stop.
  alarm: alarm, alarms, alert, alerts, alarming, in alarm, warnings
  ack: ack, acknowledge, acknowledged, accept, silence, mute, seen
  shelve: shelve, shelf, snooze, suppress, park
  unshelve: unshelve, unsnooze, unmute, unsuppress
  reset: reset, clear
  estop:
    - (emergency|emerg) (stop|stp|stopp|shutdown|shut down|shutoff|shut off|halt|off)
    - emergency (!|:|.|-|,) (stop|shut down)
    - stop (!|:|.|-|,) emergency
    - (e stop|estop|emergencystop|e stopp|all stop|scram)
    - (stop|kill|halt) (everything|it all|all [the] machines)
    - shut (everything down|down everything|it all down)
    - stop [!|,] stop [!|,] stop
    - (big red|red|panic|emergency) button
    - kill switch
  # With one of these in the sentence, a mention of the stop is likely a call for it.
  danger: >-
    fire, (on|caught) fire, smoke, flames, explosion, gas, gas (release|leak), flood, flooding, burst, blood, bleeding, hurt, injured, trapped, caught, stuck, (fell|fallen) (in|into), man down, accident, danger, emergency, help,
    sparks, sparking, burning, ambulance, evacuate, clear the (area|room|floor|building), [this is] not a (drill|test|joke), no time [to explain], no no [no], (won't|wont|can[']t|cannot|doesn[']t) stop [it], jammed, seized, broke, broken, snapped, failed, tripped, came (off|loose)
  hurry: hurry, now, right now, quick, quickly, immediately, urgent, needed, required
  # After the stop's name, these speak of the thing itself.
  part: cover, guard, light, lamp, circuit, relay, wiring, cable, cord, sign, label, button, switch, loop
  release: release, released, lift, undo, disengage, unlatch, remove, cancel, disable, deactivate, bypass, override, end, come out of

  "yes": yes, y, yeah, yep, yup, aye, sure, ok, okay, correct, confirm, confirmed, approve, approved, affirmative, do it, go ahead, go on, go for it, please do, that[']s right, that one, (yes|yeah|yep|ok|okay) (mate|sir|boss|then|do)

  # What follows these is kept as it was typed.
  note: (note|log|record) [down] (that|:), (make|add|take|leave) a note [that|:], (note|log|write|put|add|record) [this|it] (in|into|to) the (log|logbook) [that|:], (logbook|log entry) [that|:]
  remember: (remember|keep in mind) (that|:)
  preference: (i|we) [really|always|never|don't|usually] (prefer|like|want), my, call me
  skill: (save|keep|turn|make) (this|that|these|those) [steps] [as|into] a skill [called|named]
  address: ask, tell

  quantities:
    temperature: hot, warm, cold, cool, chilly, heat, hotter, warmer, colder, cooler, hottest, warmest, coldest, coolest, (warm|heat) up, cool down, (hotter|warmer|colder|cooler) than, how (hot|warm|cold) did
    humidity: humid, damp, muggy, dry, moist, wet, wetter, drier, wettest, driest, dampest, moist
    level: full, empty, fuller, emptier, fullest, emptiest, deep, depth
    speed: fast, faster, fastest, slower, slowest, quicker, speed up
    brightness: bright, brighter, brightest, darker
    volume: loud, louder, quieter
    weight: heavy, weigh, weighs
    power: drawing, pulling, using, usage
    position: how far open, how open
    wind: windy
  devices:
    light: dim, dimmer, brighten, brighter, darker, light up, lights out
    lock: locked, unlocked, secure
    mixer: mix, stir, agitate
    fan: ventilate, air out
    sprinkler: irrigate
  synonyms:
    runtime: how (long|many hours)
    cycles: how (often|many times|many starts), starts
    fast: faster
    slow: slower
    bottom: lower
    fill: fill, refill, top (up|off), makeup, make up
    dose: dose
    flush: flush
    drain: drain
    rinse: rinse
    purge: purge
    wash: wash
    feed: feed
    spray: spray
    locked: lock, locked, secure
    unlocked: unlock, unlocked
    recirculation: circulate
