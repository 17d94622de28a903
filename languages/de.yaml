# German. en.yaml says what each key means. The lexer drops the dots of an umlaut, so "wurde" is "würde" too, and "druck" is "drück".
# A compound comes apart at a word of the last four tables, unless it is listed whole. So list its parts.
endings: [e, en, n, s, es, er, ern]
verb_endings: [t, et, st, est, te, ten]
plural_endings: [en, ern]
silent_endings: [e]
decimal: ","
samples:
  reads: ["was zeigt {}?", "ich fülle gerade den Schichtbericht aus, und mir fehlt noch eine Zahl für {}"]
  orders: ["stell {} auf {value}", "wir haben das besprochen, also stell {} ruhig auf {value} für die Kollegen"]
  idle: ["stell {} nicht auf {value}", "was würde passieren, wenn ich {} auf {value} stelle?"]
words:
  # Words that change nothing.
  filler: >-
    in, im, ins, am, bei (der|dem|den|uns|mir|euch), beim, an (der|dem|den), auf (der|dem|den), aus dem, von, vom, f(ü|ue)r, f(ü|ue)rs, mit, hier, da, dort, drin, drinnen, dr(ü|ue)ben, du,
    dir, ihr, mir, uns, mich, f(ü|ue)r (mich|uns), mal, einmal, amoi, doch, jetzt, jetz, nun, sofort, zu (dem|den|einem|einer|diesem), blo(ß|ss), ab (sofort|jetzt), jetzt gleich,
    gleich (jetzt|mal), umgehend, unverz(ü|ue)glich, direkt, z(ü|ue)gig, fix, flott, dringend, mal (schnell|eben|kurz), (schnell|eben|kurz) mal, einfach, nur, auch, wieder, erneut, nochmal,
    noch (mal|einmal), noch, etwa, ca, ca ., circa, ungef(ä|ae)hr, rund, genau, ok, okay, also, so, na, naja, (ä|ae)h, (ä|ae)hm, ah, oh, ach, hm, hmm, ey, he, ja, denn, eigentlich,
    aktuell[e|en|er|es], momentan[e|en|er], derzeit[ige|igen], zurzeit, zur zeit, im (moment|augenblick), erst, erstmal, zuerst, zun(ä|ae)chst, ruhig, gern, gerne, sehr, echt, wirklich,
    ziemlich, vorsichtig, sachte, bereich, hermes, chef, meister, davon, draus, daraus, (ü|ue)berhaupt, stattdessen, daf(ü|ue)r, gleichzeitig, jeweils, endlich, eh, anlage, (ü|ue)bersicht,
    (ü|ue)berblick, zum, zur, sich, aufm, ma, f(ü|ue)rs protokoll
  article: >-
    der, die, das, den, dem, des, ein, eine, einen, einem, einer, eines, ne, nen, 'n, mein[e|en|em|er], unser[e|en|em|er|es], dein[e|en], sein(e|en|em|er), ihr(e|en|em|er), diese[r|n|m|s],
    's, [ich|wir] (brauch|brauche|brauchen|br(ä|ae)uchte|br(ä|ae)ucht|br(ä|ae)uchten) [noch|mal] ein, (m(ö|oe)chte|m(ö|oe)chten|gern|gerne|so|f(ü|ue)r) ein,
    (ich|wir) (h(ä|ae)tte|h(ä|ae)tt|h(ä|ae)tten) (gern|gerne) ein, (ich|wir) (m(ö|oe)chte|m(ö|oe)chten|will|wollen) ein
  own: von, vom, des, von (der|dem|den), in, im, am, beim, an (der|dem|den), auf (der|dem|den), f(ü|ue)r
  greeting: >-
    hallo, hi, hey, moin [moin], servus, gr(ü|ue)(ß|ss) (gott|dich|sie), gr(ü|ue)ezi, guten (morgen|tag|abend), gute nacht, mahlzeit, danke [dir|ihnen|sch(ö|oe)n|sehr], dankesch(ö|oe)n,
    (vielen|besten|herzlichen) dank, merci [dir], tsch(ü|ue)ss, ciao, auf wiedersehen, bis (dann|bald), sch(ö|oe)nen (feierabend|tag|abend), wie geht 's, wie gehts, gut gemacht, lg, mfg,
    gru(ß|ss)
  # How things are. "Gerade" and "kurz" may make news of an order or limit it, so an order with one of them is read back.
  remark: >-
    gerade, grade, eben, kurz, warm, hei(ß|ss), kalt, k(ü|ue)hl, eiskalt, stickig, schw(ü|ue)l, feucht, nass, trocken, dunkel, finster, stockdunkel, hell, laut, leise, staubig, voll, leer,
    niedrig, tief, langsam, frei, fertig, bereit, genug, knapp, dran, rein, raus, her, hin, gleich da, los ist, seh, sehe, sehen, h(ö|oe)ren, messen, wischen, arbeiten, arbeit, spiel,
    f(ü|ue)hrung, r(ö|oe)hren, rohr, rohre, schlauch, dichtung, boden, wand, decke, eltern, sch(ü|ue)ler, klasse, mitarbeiter, personal, mannschaft, jungs, f(ä|ae)ngt, fangen, beginnt,
    startklar, (die|der) (zieht|brummt|rattert|quietscht|tropft|klappert|pfeift|stinkt|blendet), essen, pause, mittagspause, brotzeit, fr(ü|ue)hst(ü|ue)ck, feierabend, besuch, gast,
    handwerker, klempner, schlosser, mechaniker, installateur, hausmeister, lehrling, azubi, kundendienst, firma, bauer, tierarzt, lieferwagen, transporter, wagen, tankwagen, radlader,
    bagger, traktor, schlepper, bus, ladung, palette, paletten, material, kisten, bei, passieren, [da|es|hier] ist (keiner|niemand) mehr [da|drin], (da|hier) ist (keiner|niemand), scherben,
    pf(ü|ue)tze, dreck, schmutz, schaum, schimmel, krach, gewitter, hagel, frischluft, sicht, kaum, ganze, ganzen, ordentlich, m(ä|ae)chtig, brutal, tierisch, saukalt, arschkalt, frisch,
    mollig, muffig, miefig, klamm, duster, d(ü|ue)ster, taghell, grell, glatt, rutschig, randvoll, (ü|ue)berf(ü|ue)llt, abgeschlossen, repariert, geputzt, eingetroffen, abgefahren, unterwegs,
    zuhause, daheim, (ü|ue)berlaufen, l(ä|ae)uft (ü|ue)ber, spart, sparen, riecht, geruch, staub, nebel, eis, wolken, tageslicht, angekommen, abgeladen, beladen, gef(ü|ue)llt, geleert,
    behoben, beseitigt, reicht, langt, dick, d(ü|ue)nn, hart, weich, eng, lang, sp(ä|ae)t, sch(ö|oe)n, arg, total, richtig, extrem, furchtbar,
    [viel] zu (warm|hei(ß|ss)|kalt|k(ü|ue)hl|laut|leise|hell|dunkel|voll|leer|feucht|nass|trocken), gleich (voll|leer), steigt, f(ä|ae)llt, sinkt, regnet, st(ü|ue)rmt, zieht, stinkt, staubt,
    qualmt, blendet, sch(ä|ae)umt, tropft, friert, frieren, schwitzen, schwitzt, kommt, kommen, wartet, kocht, dampft, rattert, quietscht, brummt, pfeift, vibriert, klappert, wackelt,
    flackert, windig, sonnig, alle weg, weg, leute, g(ä|ae)ste, kunden, kunde, kollegen, kollege, kinder, besucher, fahrer, monteur, elektriker, techniker, schicht, tiere, lkw, laster,
    h(ä|ae)nger, lieferung, charge, produktion, sonne, regen, schnee, frost, sturm, wetter, hitze, l(ä|ae)rm, gestank, stau, leck, verstopft, undicht, vorbei, rum, durch, viel, wenig, stark,
    schwach, neu, gro(ß|ss), klein, sauber, fast

  # What makes it a request. A comma within a phrase keeps the infinitive after it in the same clause.
  please:
    [
      "bitte",
      "bittesch(ö|oe)n",
      "bittsch(ö|oe)n",
      "bitte sch(ö|oe)n",
      "biite",
      "pls",
      "(sei|seien sie) so (gut|nett|lieb|freundlich) [und|,]",
      "tu mir (den|einen) gefallen [und]",
      "ich bitte (sie|dich) [darum] [,]",
      "(ich|wir) (m(ö|oe)chte|m(ö|oe)chten)",
      "m(ö|oe)chte ich",
      "(ich|wir) (h(ä|ae)tte|h(ä|ae)tt|h(ä|ae)tten) (gern|gerne)",
      "(h(ä|ae)tte|h(ä|ae)tt|h(ä|ae)tten) [ich|wir] (gern|gerne)",
      "wenn (m(ö|oe)glich|es geht|'s geht)",
      "wenns geht",
      "vergiss nicht [,]",
      "zeit f(ü|ue)r",
    ]
  polite:
    [
      "(kannst|k(ö|oe)nntest|w(ü|ue)rdest|magst) du",
      "kannste",
      "k(ö|oe)nntest",
      "kannst",
      "(k(ö|oe)nnen|k(ö|oe)nnten|w(ü|ue)rden) sie",
      "(k(ö|oe)nnt|k(ö|oe)nntet|w(ü|ue)rdet) ihr",
      "(kann|k(ö|oe)nnte) (mal jemand|jemand|bitte jemand)",
      "(w(ä|ae)rst du|w(ä|ae)ren sie) so (gut|nett|lieb|freundlich) [und|,]",
      "(w(ä|ae)re|ist) es [dir|ihnen] m(ö|oe)glich [,]",
      "(kann|k(ö|oe)nnte) ich bitte",
    ]
  # "Lass" lets a thing start, and leaves it as it is.
  wish:
    [
      "muss",
      "m(ü|ue)ssen",
      "sollen",
      "soll (die|der|das)",
      "kann",
      "k(ö|oe)nnen",
      "darf",
      "lass",
      "lasse",
      "lassen sie",
      "lass uns",
      "(ich|wir) (will|wollen)",
      "sorg[e] daf(ü|ue)r [,] dass",
      "sorgen sie daf(ü|ue)r [,] dass",
      "stell[e] sicher [,] dass",
      "versuch[e]",
      "probier[e]",
      "am besten",
      "besser",
      "(k(ö|oe)nnen|k(ö|oe)nnten) wir",
      "braucht",
      "du kannst",
      "sie k(ö|oe)nnen",
      "(schalt|schalte|mach|stell|stelle|setz|fahr|dreh|start|starte|stopp|stoppe|(ö|oe)ffne|schlie(ß|ss)|schlie(ß|ss)e) dann",
      "sieh zu [,] dass",
      "schau [,] dass",
      "zur(ü|ue)ck",
      "auf die h(ä|ae)lfte",
      "wechsel[n]",
      "wechsle",
      "brauchen wir",
      "um ein (viertel|drittel)",
      "(ich|wir) (brauch|brauche|brauchen|br(ä|ae)uchte|br(ä|ae)ucht|br(ä|ae)uchten)",
      "(brauch|brauche|brauchen|br(ä|ae)uchte|br(ä|ae)ucht|br(ä|ae)uchten) [ich|wir]",
      "gib",
      "geben",
      "(die|der|das) (kann|muss|darf)",
      "noch ein",
      "auf (die|das|den)",
      "sorg [mal|bitte] f(ü|ue)r",
    ]

  # What keeps it from being an order for now.
  not: >-
    nicht, nich, nciht, nihct, nicth, net, ned, nit, nix, nichts, nie, niemals, nimmer, kein[e|en|em|er|es|s], keinesfalls, keineswegs, auf [gar] keinen fall, unter keinen umst(ä|ae)nden,
    niemand, weder, ohne, nein, verboten, untersagt, tabu, unn(ö|oe)tig, (ü|ue)berfl(ü|ue)ssig, unerw(ü|ue)nscht, nicht [mehr] (raus|frei), halte, halten, (halt|halte) (die|das|den), in ruh,
    die finger, (finger|h(ä|ae)nde|pfoten) weg, wehe, bleibt, bleiben, bleib, (an|aus|zu|auf|offen|geschlossen|so|stehen|drin|eingeschaltet|ausgeschaltet) lassen, (an|aus|zu|auf|offen)lassen,
    belass[e|en], beibehalten, behalte[n], unver(ä|ae)ndert, in ruhe lassen, vermeide[n], unterlass[e|en], verzichte[n], lass (es|das) (bleiben|sein), h(ö|oe)r auf, h(ö|oe)ren sie auf,
    spar dir, (dir|ihnen) sparen, untersteh dich, h(ü|ue)te dich, wag es, weiterlaufen, weiter laufen, wie (es|er|sie) ist, von wegen, gesperrt, entf(ä|ae)llt, f(ä|ae)llt (flach|weg),
    abgesagt, gestrichen
  "no": nein, nee, ne, n(ö|oe), noe, n, negativ, nein danke, lieber nicht, auf keinen fall
  retract: >-
    vergiss (es|das|'s), vergessen sie (es|das), abbrechen, abbruch, storno, stornier[e|en], streich (das|es), streichen, ignorier[e|en], kommando zur(ü|ue)ck, doch (nicht|net|ned|nich),
    lieber (nicht|doch nicht), hat sich erledigt, egal, lass (gut sein|es|stecken|mal stecken|sein|laufen), erledigt, lass (so|es so|alles so|mal so), vergiss, zur(ü|ue)cknehmen,
    (nehm|nehme) (das|alles) zur(ü|ue)ck, war falsch, falsch, irrtum, verschrieben, oder (warte|nein|nee|doch), nee warte, nein warte,
    (nehm|nehme|ziehe|zieh) (ich|das|es|ich das) zur(ü|ue)ck, [nur] (spa(ß|ss)|scherz|ein scherz|ein witz), quatsch, schmarrn, bl(ö|oe)dsinn, unsinn, moment [mal], warte (mal|noch|kurz),
    noch nicht, anders (ü|ue)berlegt, falscher (chat|kanal), falsches fenster, mein fehler, passt (schon|scho), halt stopp, hinf(ä|ae)llig, zur(ü|ue)ckgezogen, widerrufe, obwohl, halt
  correct: >-
    sorry, entschuldigung, tschuldigung, pardon, ups, hoppla, ich (meine|meinte|mein), meinte [ich], korrektur, korrigiere, vertippt, lieber, doch lieber, besser gesagt, beziehungsweise, bzw, sry, (sry|sorry) meinte [ich], mach lieber
  maybe: >-
    vielleicht, vllt, eventuell, evtl, wom(ö|oe)glich, m(ö|oe)glicherweise, wahrscheinlich, vermutlich, wohl, k(ö|oe)nnte, k(ö|oe)nnten, w(ü|ue)rde, w(ü|ue)rden, w(ü|ue)rd, w(ä|ae)re,
    w(ä|ae)ren, waer, h(ä|ae)tte, h(ä|ae)tten, h(ä|ae)tt, m(ü|ue)sste, m(ü|ue)ssten, sollte, sollten, d(ü|ue)rfte, wollte, wollten, wollt, will, werde, werden, dass, lie(ß|ss)e, bliebe,
    k(ä|ae)me, ginge, (beim|zum|vom|f(ü|ue)rs) (einschalten|ausschalten|abschalten|starten|stoppen|(ö|oe)ffnen|schlie(ß|ss)en|anfahren|hochfahren|umschalten),
    das (einschalten|ausschalten|abschalten|starten|stoppen|(ö|oe)ffnen|schlie(ß|ss)en|anfahren|hochfahren|umschalten) (von|vom|der|des),
    (einschalten|ausschalten|abschalten|starten|stoppen|(ö|oe)ffnen|schlie(ß|ss)en|anfahren|hochfahren|umschalten) (ist|hat|macht|kann|geht|wird), dauert, klappt, bringt, kostet,
    (ü|ue)bernehme, (ü|ue)bernimmt, m(ö|oe)chte, (er|sie) soll, anstatt, komisch, (ü|ue)berleg[e|en], (ü|ue)berlegung, denke, denk, glaube, glaub, frage mich, plane, planen, geplant,
    vorgesehen, idee, vorschlag, hoffe, hoffentlich, normalerweise, meistens, meist, manchmal, oft, st(ä|ae)ndig, dauernd, gew(ö|oe)hnlich, (ü|ue)blicherweise, ab und zu, hin und wieder,
    beinahe, man, ich (muss|kann|darf|soll), von (selbst|selber|allein|alleine), (schalt|mach|stell|fahr|dreh|setz|start|stopp|nehm|schlie(ß|ss))[e] ich, (ö|oe)ffne ich, selbst, selber,
    schaltet sich, l(ä|ae)sst sich, zur not
  suppose: >-
    angenommen, mal angenommen, (nehmen wir|nimm) [mal] an, gesetzt den fall, stell dir [mal] vor, stellen sie sich [mal] vor, theoretisch, hypothetisch, gedanklich, gedankenspiel,
    gedankenexperiment, was w(ä|ae)re, sagen wir [mal], zum beispiel, z . b ., beispielsweise, bei (gefahr|feuer|brand|einem unfall|einem brand), im prinzip, irgendwann, eines tages,
    idealerweise, (wenn|falls) (ich|wir|man|jemand|einer), im (ernstfall|notfall), szenario, pr(ü|ue)fungsfrage, testfrage, an deiner stelle
  said: >-
    sagt, sagte, sagten, gesagt, meint, gemeint, erz(ä|ae)hlt, berichtet, gemeldet, meldet, schreibt, schrieb, geschrieben, gefragt, fragt, behauptet, empfiehlt, empfohlen, r(ä|ae)t,
    vorgeschlagen, angeblich, anscheinend, offenbar, zufolge, beschwert, beschweren, nervt, gerufen, geschrien, danke (f(ü|ue)r|f(ü|ue)rs), dank (f(ü|ue)r|f(ü|ue)rs),
    (schon|bereits|l(ä|ae)ngst) (an|aus|zu|offen), zur (info|information|kenntnis), fyi, info, (ü|ue)brigens, nur damit du (es wei(ß|ss)t|bescheid wei(ß|ss)t), bemerkt, gesehen, festgestellt,
    aufgefallen, zitat, laut (dem|der|chef|hersteller|plan|handbuch|anleitung|protokoll)
  was: >-
    war, waren, warst, hatte, hatten, wurde, wurden, worden, gewesen, gehabt, vorhin, vorher, zuvor, fr(ü|ue)her, damals, neulich, k(ü|ue)rzlich, letztens, soeben, gerade eben, lief, liefen,
    ging, gingen, kam, gab, lag, blieb, fiel, sprang, fuhr, passiert, vergessen, versucht, versehentlich, aus versehen, kaputt, defekt, klemmt, gab 's, gabs, fehlgeschlagen, erfolgreich,
    geklappt
  later: >-
    sp(ä|ae)ter, nachher, gleich, bald, demn(ä|ae)chst, danach erst, nach, nachdem, bis, sobald, heute (abend|nacht|nachmittag), (ü|ue)ber (nacht|mittag), n(ä|ae)chste[n|r|s], kommende[n|s],
    (am|(ü|ue)bers|zum|f(ü|ue)rs) wochenende, wochenende, eine (weile|zeit lang), w(ä|ae)hrend, solange, vor(ü|ue)bergehend, zeitweise, kurzzeitig,
    (ab|im|anfang|mitte|ende) (januar|februar|m(ä|ae)rz|april|mai|juni|juli|august|september|oktober|november|dezember), im (sommer|winter), ab (dem|der|n(ä|ae)chster|n(ä|ae)chstem), ferien,
    ferienbeginn, urlaub, feiertag[e|en], weihnachten, ostern, silvester, in (ein paar|einigen), heute noch, f(ü|ue)r (heute|die nacht|den rest), vorerst, testweise, probeweise,
    zum (testen|test), jede stunde, st(ü|ue)ndlich, abwechselnd, bei (regen|frost|sturm|wind|hitze|k(ä|ae)lte|sonne|nacht|st(ö|oe)rung|alarm|hochwasser), im dunkeln,
    (zum|bei|vor|am|zu) (feierabend|schichtende|schichtbeginn|schichtwechsel|sonnenuntergang|sonnenaufgang|ende|betriebsschluss), bei (dunkelheit|d(ä|ae)mmerung|bedarf|gelegenheit),
    in der (pause|mittagspause), im (fr(ü|ue)hjahr|fr(ü|ue)hling|herbst), erinner[e] (mich|uns), erst wenn, bevor, auf mein (zeichen|kommando), viertelstunde, um halb, gegen
  chore: >-
    pr(ü|ue)f[e|en], (ü|ue)berpr(ü|ue)f[e|en], gepr(ü|ue)ft, pr(ü|ue)fung, inspektion, inspizieren, tausch[e|en], austausch[en], getauscht, auswechseln, gewechselt, ersetz[e|en],
    reparier[e|en], reparatur, wartung, gewartet, reinig[e|en], reinigung, gereinigt, putz[e|en], schmier[e|en], fetten, kalibrier[e|en], kalibrierung, geh(ö|oe)rt, fordere, besorg[e|en],
    organisier[e|en], abschmieren, nachziehen, streich[e], lackier[e|en], k(ü|ue)ndig[e|en], buch[e|en], bezahl[e|en], bau[e], pass auf, pass, achte auf, h(ö|oe)r dir, aufr(ä|ae)umen,
    ruf wegen, einbauen, ausbauen, montier[e|en], installier[e|en], kauf[e|en], bestell[e|en], nachbestellen, anfordern, ruf[e], anrufen, mail[e], ausdrucken, druck (mir|uns),
    beschrift(e|en), umbenennen, fotografier[e|en], foto, test[e|en], getestet, entkalken, schick[e|en], sende[n], such[e|en], trag[e], eintragen, erstell[e|en], anlegen, schreib[e|en],
    dokumentier[e|en], abheften
  paper: >-
    ticket[s], auftrag, (arbeits|wartungs|reparatur|service)auftrag, bestellung, rechnung, angebot, garantie, gew(ä|ae)hrleistung, datenblatt, handbuch, [bedienungs|betriebs]anleitung,
    zeichnung, (schalt|wartungs|putz|reinigungs|dienst|schicht|schmier)plan, ersatzteil[e], ersatzteil(liste|bestellung|nummer), ausschreibung, lagerbestand, bestand, inventur, inventar,
    kostenvoranschlag, kostenstelle, kosten, preis, antrag, formular, eintrag, vorgang, reklamation, bestell(menge|nummer|liste), [pr(ü|ue)f|wartungs]frist, [wartungs|pr(ü|ue)f]plakette,
    t(ü|ue)v, [betriebs|arbeits]anweisung, datei, pdf, excel, tabelle, e mail, email, etikett, beschriftung, erinnerung, aufgabe, todo, to do, (serien|artikel|teile)nummer,
    [check|einkaufs|m(ä|ae)ngel|wartungs|inventar]liste, [pr(ü|ue)f|wartungs]protokoll, [pr(ü|ue)f|wartungs|service]bericht, wartungs(buch|vertrag|termin|intervall), unterlagen, doku,
    dokumentation, zertifikat, vertrag, lieferschein, lieferant, budget, schulung, unterweisung, aufkleber, [typen]schild, priorit(ä|ae)t, termin, kalender, tagesordnung, ordner, akte,
    (not aus|notaus) (pr(ü|ue)fung|test|kette|kreis|relais|konzept|(ü|ue)bung)
  subject: >-
    ich, wir, jemand, irgendwer, man, i, sie (schalten|stellen|machen|fahren|drehen|haben|hat|wollen), er (schaltet|stellt|macht|f(ä|ae)hrt|dreht|hat|will),
    (schalt|mach|stell|fahr|dreh|setz|start|stopp|nehm|schlie(ß|ss))[e] ich, die (machen|schalten|stellen|fahren|drehen|haben|wollen), der (chef|meister)
  is: >-
    ist, is, isch, sind, bin, bist, seid, hat, haben, hab, habe, hast, ham, wird, steht, stehen, liegt, liegen, scheint, klingt, riecht, sieht, zeigt, gibt, gibts, geht, gehts, macht,
    f(ä|ae)hrt, dreht, l(ä|ae)uft, l(ä|ae)sst, betr(ä|ae)gt, herrscht, ists, [viel] zu (warm|hei(ß|ss)|kalt|k(ü|ue)hl|laut|leise|hell|dunkel|voll|leer|feucht|nass|trocken), h(ä|ae)ngt,
    steckt, h(ö|oe)rt, wirkt, (die|der|das) (ist|sind|hat|l(ä|ae)uft|wird|zieht|brummt|rattert|quietscht|tropft|klappert|pfeift|stinkt|blendet),
    (da|hier) (ist|sind|liegt|liegen|steht|stehen), sein, steigt, f(ä|ae)llt, sinkt, regnet, st(ü|ue)rmt, zieht, stinkt, staubt, qualmt, blendet, sch(ä|ae)umt, tropft, friert, frieren,
    schwitzen, schwitzt, kommt, kommen, wartet, kocht, dampft, rattert, quietscht, brummt, pfeift, vibriert, klappert, wackelt, flackert,
    [viel] zu (hoch|niedrig|tief|schnell|langsam|stark|schwach|viel|wenig|weit|sp(ä|ae)t|fr(ü|ue)h), [da|es|hier] ist (keiner|niemand) mehr [da|drin], (da|hier) ist (keiner|niemand), ist ja
  done: >-
    schon, bereits, immer noch, noch immer, (ein|an|zu)geschaltet, ange(macht|worfen|stellt|laufen|sprungen|fahren|gangen), gestartet, aktiviert, freigegeben, verriegelt, aktiv, l(ä|ae)uft,
    brennt, (aus|ab)ge(schaltet|stellt), ausge(macht|gangen|fallen), angehalten, gestoppt, deaktiviert, beendet, entriegelt, inaktiv, ge(ö|oe)ffnet, aufge(macht|dreht|fahren), geschlossen,
    zuge(macht|dreht|fahren), noch (an|aus|auf|zu|offen|in betrieb), (geht|springt) an, (geht|f(ä|ae)llt) aus, anspringt, angeht, ausgeht, ausf(ä|ae)llt, aufgeht, zugeht, (ö|oe)ffnet,
    schlie(ß|ss)t, stoppt, wieder mal, mal wieder, pl(ö|oe)tzlich, auf einmal, l(ä|ae)ngst, gestellt, (ein|um|ver)gestellt, verstellt, gesetzt, [um]geschaltet, gemacht, gedreht, gefahren,
    gebracht, genommen, gelassen, gegangen, gelaufen, ge(ä|ae)ndert, angepasst, erh(ö|oe)ht, angehoben, [ab]gesenkt, reduziert, gedrosselt, gedimmt,
    (hoch|runter|herunter)ge(fahren|dreht|setzt|stellt|regelt), gedr(ü|ue)ckt, ausgel(ö|oe)st, bet(ä|ae)tigt, quittiert, best(ä|ae)tigt, unterdr(ü|ue)ckt,
    zu (stellen|setzen|schalten|fahren|(ä|ae)ndern|bringen|nehmen|machen|drehen), (ein|um)zustellen, umzuschalten, (ein|an|zu)zuschalten, anzu(machen|werfen|stellen|fahren),
    zu (starten|aktivieren), (aus|ab)zu(schalten|stellen), auszumachen, anzuhalten, zu (stoppen|deaktivieren|beenden), zu (ö|oe)ffnen, aufzu(machen|drehen|fahren), zu schlie(ß|ss)en,
    zuzu(machen|drehen|fahren), zu erh(ö|oe)hen, anzuheben, hochzu(fahren|drehen|setzen), zu (senken|reduzieren|drosseln|verringern), abzusenken, (runter|herunter)zu(fahren|drehen|setzen)

  # What joins two clauses. A `tag` at the end makes a question.
  tag:
    [
      "oder",
      "oder (nicht|was|wie)",
      "gell",
      "gelle",
      "richtig",
      "stimmts",
      "stimmt 's",
      "nicht wahr",
      "korrekt",
      ", (oder|gell|richtig|stimmts|korrekt|ne)",
    ]
  and: und, u ., sowie, plus, au(ß|ss)erdem, samt
  or: ["oder", ", oder"]
  pause: ["aber", "sondern", "jedoch", ", (gell|richtig|stimmts|korrekt|ne)"]
  first: zuerst, vorher, zuvor
  thanks: danke, vielen dank
  then: dann, und dann, danach, und danach, anschlie(ß|ss)end, und anschlie(ß|ss)end, daraufhin, (wenn|falls) ja
  because: weil, damit, wegen, deshalb, deswegen, darum, daher, sodass, so dass, n(ä|ae)mlich
  except: au(ß|ss)er, ausgenommen, bis auf (die|den|das), mit ausnahme, abgesehen von, es sei denn
  than: >-
    als, gegen(ü|ue)ber, im vergleich (zu|zum|zur|mit), verglichen mit, vs, versus, (ü|ue)ber, unter, zu,
    (w(ä|ae)rmer|hei(ß|ss)er|k(ä|ae)lter|h(ö|oe)her|niedriger|tiefer|gr(ö|oe)(ß|ss)er|kleiner|mehr|weniger) als
  if: wenn, falls, sofern, wenns, vorausgesetzt, nur wenn, f(ü|ue)r den fall, sollte (die|der|das), es sei denn
  when:
    [
      "sobald",
      "immer wenn",
      "jedes mal wenn",
      "jedesmal wenn",
      "wann immer",
      "sooft",
      "(immer|immer dann|jedes mal|jedesmal) , wenn",
      "immer dann wenn",
    ]
  always: >-
    von (jetzt|nun) an, in zukunft, k(ü|ue)nftig, zuk(ü|ue)nftig, [neue] regel, (erstell|erstelle|mach|leg) eine [neue] regel [an], dauerauftrag, immer, automatisch, grunds(ä|ae)tzlich,
    ab (jetzt|sofort) (gilt|immer)
  else: sonst, ansonsten, andernfalls, (wenn|falls) (nicht|nein)

  # What stands for a name. "Sie" is also the one who is addressed.
  it: >-
    es, sie, ihn, er, ihm, das, dies, diese[r|n|s], 's, davon, draus, daraus, darauf, (die|der|das) (kann|muss|darf),
    (die|der|das) (ist|sind|hat|l(ä|ae)uft|wird|zieht|brummt|rattert|quietscht|tropft|klappert|pfeift|stinkt|blendet)
  all: >-
    alle, allen, aller, alles, beide, beiden, beider, beides, s(ä|ae)mtliche[n], jede[r|s], (ü|ue)berall, (die|das) (ganze|gesamte|komplette), alles (stoppen|anhalten|stopp|stop),
    (stopp|stoppe|stoppt|stop) alles
  any: irgendein[e|er|en|em], irgendwelche, irgendwas, irgendwo, (einer|eine|eins|einem) (der|von)
  other: andere[n|r|s], der rest, den rest, (ü|ue)brigen, restlichen
  same: auch, ebenfalls, ebenso, genauso, dasselbe, das (gleiche|selbe), gleiches, dito, was ist mit

  # What is to become of a value. A separable verb says little by itself: its particle, at the end, has the role.
  verb: >-
    (ein|an|zu|dazu)schalt(e|en), (an|ein)mach(e|en), an(werf|schmei(ß|ss)|knips|stell|fahr|dreh|z(ü|ue)nd)(e|en), anlaufen, mitlaufen, loslegen, start, start(e|en), neu start(e|en),
    neustarten, aktivier[e|en], freigeben, in (betrieb|gang) (nehmen|setzen|bringen), verriegel[n], verriegle, absperren, abschlie(ß|ss)en, bew(ä|ae)sser[e|n], beregne[n], gie(ß|ss)[e|en],
    l(ü|ue)fte[n], bel(ü|ue)fte[n], r(ü|ue)hr[e|en], sp(ü|ue)l[e|en], dosier[e|en], f(ü|ue)tter[e|n], (be|nach|auf)f(ü|ue)llen, umw(ä|ae)lzen, (aus|ab|weg)schalt(e|en), ausmach(e|en),
    (ab|aus)stell(e|en), ausknipsen, anhalt(e|en), stop, stopp[e|en], stopen, deaktivier[e|en], beend(e|en), pausier[e|en], unterbrich, unterbrechen, stilllegen, stillsetzen,
    au(ß|ss)er betrieb (nehmen|setzen), entriegel[n], entriegle, l(ö|oe)sch[e|en], abdreh(e|en), (ö|oe)ffne[n], auf(mach|dreh|fahr|rei(ß|ss)|sperr|zieh)(e|en), schlie(ß|ss)[e|en],
    zu(mach|dreh|fahr|zieh|sperr)(e|en), erh(ö|oe)h[e|en], anheb(e|en), heb[e|en], steiger[e|n], (hoch|rauf|herauf)(dreh|fahr|setz|stell|regel|schalt|nehm|zieh|heiz)en, (hoch|rauf)regeln,
    aufheizen, beschleunig[e|en], verl(ä|ae)nger[e|n], verst(ä|ae)rk[e|en], senk[e|en], absenk(e|en), reduzier[e|en], verringer[e|n], verminder[e|n], drossel[n], drossle, dimm[e|en],
    (runter|herunter)(dreh|fahr|setz|stell|schalt|nehm|k(ü|ue)hl|dimm|lass)en, (runter|herunter)regeln, herabsetzen, zur(ü|ue)ck(dreh|nehm)en, abk(ü|ue)hlen, verlangsam[e|en],
    verk(ü|ue)rz[e|en], zur(ü|ue)ckstellen, (schalt|schalte|mach|stell|stelle|setz|fahr|dreh|start|starte|stopp|stoppe|(ö|oe)ffne|schlie(ß|ss)|schlie(ß|ss)e) dann, scharf schalten,
    z(ü|ue)nde[n], l(ö|oe)sen sie, (schalt|stell|mach|setz|dreh|fahr|bring|zieh|leg|knips|schmei(ß|ss)|rei(ß|ss)|hau|pack|kurbel|w(ü|ue)rg|sperr)[e|en], nimm, nehmen, wirf, werfen, gib,
    geben, tu, geh (auf|mit), gehen sie, (ä|ae)nder[e|n], (ä|ae)ndre, regel[e|n], regle, regulier[e|en], wechsel[n], wechsle, w(ä|ae)hl[e|en], (ein|um|ver)stellen, umschalten, anpassen,
    justier[e|en], zur(ü|ue)cksetzen, einregeln, lass, lasse, lassen, lassen sie, heiz[e|en], k(ü|ue)hl (den|die|das), k(ü|ue)hlen, dr(ü|ue)cke[n], dr(ü|ue)ck den, bet(ä|ae)tig[e|en],
    ausl(ö|oe)sen, l(ö|oe)s[e], (aus|ein)fahren, verdoppel[n], verdopple, halbier[e|en], maximier[e|en], minimier[e|en], r(ü|ue)ckg(ä|ae)ngig [machen], quittier[e|en], best(ä|ae)tig[e|en],
    stummschalten, stumm, unterdr(ü|ue)ck[e|en], ausblenden, park(e|en), aussetzen, schlummern, shelven
  # "Auf" is on as well as open, or it would seem to oppose the state that follows it.
  "on": >-
    an, ein, auf, on, auf (ein|an), laufen, in (betrieb|gang), zum laufen, los, dazu, (ein|an|zu|dazu)schalt(e|en), (an|ein)mach(e|en),
    an(werf|schmei(ß|ss)|knips|stell|fahr|dreh|z(ü|ue)nd)(e|en), anlaufen, mitlaufen, loslegen, start, start(e|en), neu start(e|en), neustarten, aktivier[e|en], freigeben,
    in (betrieb|gang) (nehmen|setzen|bringen), verriegel[n], verriegle, absperren, abschlie(ß|ss)en, bew(ä|ae)sser[e|n], beregne[n], gie(ß|ss)[e|en], l(ü|ue)fte[n], bel(ü|ue)fte[n],
    r(ü|ue)hr[e|en], sp(ü|ue)l[e|en], dosier[e|en], f(ü|ue)tter[e|n], (be|nach|auf)f(ü|ue)llen, umw(ä|ae)lzen, (ein|an|zu)geschaltet, ange(macht|worfen|stellt|laufen|sprungen|fahren|gangen),
    gestartet, aktiviert, freigegeben, verriegelt, aktiv, l(ä|ae)uft, brennt, (ein|an|zu)zuschalten, anzu(machen|werfen|stellen|fahren), zu (starten|aktivieren), anspringt, angeht,
    (springt|geht) an, (starte|start) dann, scharf, noch (an|in betrieb), z(ü|ue)nde[n], noch ein, sorg [mal|bitte] f(ü|ue)r, scharf schalten, marsch, (schon|bereits|l(ä|ae)ngst) an
  "off": >-
    aus, ab, off, auf aus, au(ß|ss)er betrieb, zum (stehen|stillstand), still, stromlos, vom netz, schluss [mit], feierabend f(ü|ue)r, (aus|ab|weg)schalt(e|en), ausmach(e|en),
    (ab|aus)stell(e|en), ausknipsen, anhalt(e|en), stop, stopp[e|en], stopen, deaktivier[e|en], beend(e|en), pausier[e|en], unterbrich, unterbrechen, stilllegen, stillsetzen,
    au(ß|ss)er betrieb (nehmen|setzen), entriegel[n], entriegle, l(ö|oe)sch[e|en], abdreh(e|en), (aus|ab)ge(schaltet|stellt), ausge(macht|gangen|fallen), angehalten, gestoppt, deaktiviert,
    beendet, entriegelt, inaktiv, (aus|ab)zu(schalten|stellen), auszumachen, anzuhalten, zu (stoppen|deaktivieren|beenden), ausgeht, ausf(ä|ae)llt, stoppt, (stopp|stoppe) dann, unscharf,
    noch (aus|zu), (geht|f(ä|ae)llt) aus, zum schweigen, (schon|bereits|l(ä|ae)ngst) (aus|zu)
  open: >-
    auf, offen, (ö|oe)ffne[n], auf(mach|dreh|fahr|rei(ß|ss)|sperr|zieh)(e|en), ge(ö|oe)ffnet, aufge(macht|dreht|fahren), zu (ö|oe)ffnen, aufzu(machen|drehen|fahren), aufgeht, (ö|oe)ffnet,
    (ö|oe)ffne dann, noch (auf|offen), soll auf, (schon|bereits|l(ä|ae)ngst) offen
  close: >-
    zu, dicht, schlie(ß|ss)[e|en], zu(mach|dreh|fahr|zieh|sperr)(e|en), abdreh(e|en), geschlossen, zuge(macht|dreht|fahren), zu schlie(ß|ss)en, zuzu(machen|drehen|fahren), zugeht,
    schlie(ß|ss)t, (schlie(ß|ss)|schlie(ß|ss)e) dann, noch zu
  up: >-
    hoch, rauf, herauf, hinauf, nach oben, h(ö|oe)her, w(ä|ae)rmer, hei(ß|ss)er, heller, schneller, lauter, st(ä|ae)rker, gr(ö|oe)(ß|ss)er, feuchter, voller, l(ä|ae)nger, erh(ö|oe)h[e|en],
    anheb(e|en), heb[e|en], steiger[e|n], (hoch|rauf|herauf)(dreh|fahr|setz|stell|regel|schalt|nehm|zieh|heiz)en, (hoch|rauf)regeln, aufheizen, beschleunig[e|en], verl(ä|ae)nger[e|n],
    verst(ä|ae)rk[e|en], zu erh(ö|oe)hen, anzuheben, hochzu(fahren|drehen|setzen)
  down: >-
    runter, herunter, hinunter, herab, nach unten, niedriger, tiefer, weniger, k(ä|ae)lter, k(ü|ue)hler, dunkler, langsamer, leiser, schw(ä|ae)cher, kleiner, geringer, trockener, leerer,
    k(ü|ue)rzer, senk[e|en], absenk(e|en), reduzier[e|en], verringer[e|n], verminder[e|n], drossel[n], drossle, dimm[e|en],
    (runter|herunter)(dreh|fahr|setz|stell|schalt|nehm|k(ü|ue)hl|dimm|lass)en, (runter|herunter)regeln, herabsetzen, zur(ü|ue)ck(dreh|nehm)en, abk(ü|ue)hlen, verlangsam[e|en],
    verk(ü|ue)rz[e|en], zu (senken|reduzieren|drosseln|verringern), abzusenken, (runter|herunter)zu(fahren|drehen|setzen), zur(ü|ue)ck
  more: mehr, weitere, zus(ä|ae)tzlich, drauf, obendrauf, dazu, weiter
  bit: >-
    [noch] [ein|a|n] [kleines|klein] (bisschen|bissl|bissel|bisserl|bischen|st(ü|ue)ck|st(ü|ue)ckchen|wenig), [noch] etwas,
    [noch] (einen|nen|ein|n) (tick|ticken|tacken|hauch|zacken|spalt|schritt), [noch] [um] (eine|ne) (stufe|spur|idee|nummer), leicht, geringf(ü|ue)gig, [ein|n|'n] b(ü|ue)schen
  max: >-
    max, maximum, maximal[e|en], maximier[e|en], vollgas, volle (pulle|kanne|leistung|kraft|drehzahl|stufe|lotte|power|helligkeit), volllast, vollast, h(ö|oe)chste stufe, h(ö|oe)chststufe,
    auf voll, auf anschlag, so (hoch|schnell|hell|weit) (es geht|wie m(ö|oe)glich|wie es geht)
  min: min, minimum, minimal[e|en], minimier[e|en], (kleinste|niedrigste) stufe, so (niedrig|langsam|tief) (es geht|wie m(ö|oe)glich|wie es geht)
  fully: ganz, komplett, vollst(ä|ae)ndig, v(ö|oe)llig, voll, bis zum anschlag
  undo: r(ü|ue)ckg(ä|ae)ngig [machen], wie (vorher|zuvor|es war|es vorher war), (stell|mach|setz|dreh) (das|es) [wieder] zur(ü|ue)ck, auf den alten wert
  to: >-
    auf, auf (die|das|den), bis auf, zur(ü|ue)ck auf, geh auf, gleich auf, auf (hoch|niedrig|schnell|langsam|voll|ein|an|aus), noch auf, auf halb, auf die h(ä|ae)lfte, soll auf, auf den wert
  # "Noch 20 % auf" is a step.
  by: um, um ein (viertel|drittel), noch
  # A word of place is no `at`, or "im Lager 2 Grad wärmer" would aim at 2 degrees.
  at: an
  # "Von" is more often "of", so "von 50 auf 30" is read back.
  from: statt, anstelle [von]
  for: f(ü|ue)r, lang, l(ä|ae)nger als, (f(ü|ue)r|seit) (mehr als|mindestens|(ü|ue)ber), am st(ü|ue)ck
  factors:
    2: verdoppel[n], verdopple, doppelt [so], doppelte
    0.5: halbier[e|en]
    3: verdreifach[e|en], dreifache

  # Numbers. "Ein" is a number only with its unit, since "Pumpe ein" isn't pump 1.
  numbers:
    0: "null"
    1: eins, ein (grad|bar|prozent|hertz|kelvin|volt|ampere|kilowatt), einen (prozentpunkt|meter|liter)
    1.1: ein komma eins
    1.2: ein komma zwei
    1.3: ein komma drei
    1.4: ein komma vier
    1.5: anderthalb, eineinhalb, ein komma f(ü|ue)nf
    1.6: ein komma sechs
    1.7: ein komma sieben
    1.8: ein komma acht
    1.9: ein komma neun
    2: zwei, zwo
    2.5: zweieinhalb
    3: drei, ein paar
    3.5: dreieinhalb
    4: vier
    4.5: viereinhalb
    5: f(ü|ue)nf
    5.5: f(ü|ue)nfeinhalb
    6: sechs
    6.5: sechseinhalb
    7: sieben
    7.5: siebeneinhalb
    8: acht
    8.5: achteinhalb
    9: neun
    9.5: neuneinhalb
    10: zehn
    10.5: zehneinhalb
    11: elf
    11.5: elfeinhalb
    12: zw(ö|oe)lf
    12.5: zw(ö|oe)lfeinhalb
    13: dreizehn
    13.5: dreizehneinhalb
    14: vierzehn
    14.5: vierzehneinhalb
    15: f(ü|ue)nfzehn
    15.5: f(ü|ue)nfzehneinhalb
    16: sechzehn
    16.5: sechzehneinhalb
    17: siebzehn
    17.5: siebzehneinhalb
    18: achtzehn
    18.5: achtzehneinhalb
    19: neunzehn
    19.5: neunzehneinhalb
    20: zwanzig
    20.5: zwanzigeinhalb
    21: einundzwanzig
    21.5: einundzwanzigeinhalb
    22: zweiundzwanzig
    22.5: zweiundzwanzigeinhalb
    23: dreiundzwanzig
    23.5: dreiundzwanzigeinhalb
    24: vierundzwanzig
    24.5: vierundzwanzigeinhalb
    25: f(ü|ue)nfundzwanzig
    25.5: f(ü|ue)nfundzwanzigeinhalb
    26: sechsundzwanzig
    26.5: sechsundzwanzigeinhalb
    27: siebenundzwanzig
    27.5: siebenundzwanzigeinhalb
    28: achtundzwanzig
    28.5: achtundzwanzigeinhalb
    29: neunundzwanzig
    29.5: neunundzwanzigeinhalb
    30: drei(ß|ss)ig
    30.5: drei(ß|ss)igeinhalb
    31: einunddrei(ß|ss)ig
    32: zweiunddrei(ß|ss)ig
    33: dreiunddrei(ß|ss)ig
    34: vierunddrei(ß|ss)ig
    35: f(ü|ue)nfunddrei(ß|ss)ig
    36: sechsunddrei(ß|ss)ig
    37: siebenunddrei(ß|ss)ig
    38: achtunddrei(ß|ss)ig
    39: neununddrei(ß|ss)ig
    40: vierzig
    41: einundvierzig
    42: zweiundvierzig
    43: dreiundvierzig
    44: vierundvierzig
    45: f(ü|ue)nfundvierzig
    46: sechsundvierzig
    47: siebenundvierzig
    48: achtundvierzig
    49: neunundvierzig
    50: f(ü|ue)nfzig
    51: einundf(ü|ue)nfzig
    52: zweiundf(ü|ue)nfzig
    53: dreiundf(ü|ue)nfzig
    54: vierundf(ü|ue)nfzig
    55: f(ü|ue)nfundf(ü|ue)nfzig
    56: sechsundf(ü|ue)nfzig
    57: siebenundf(ü|ue)nfzig
    58: achtundf(ü|ue)nfzig
    59: neunundf(ü|ue)nfzig
    60: sechzig
    61: einundsechzig
    62: zweiundsechzig
    63: dreiundsechzig
    64: vierundsechzig
    65: f(ü|ue)nfundsechzig
    66: sechsundsechzig
    67: siebenundsechzig
    68: achtundsechzig
    69: neunundsechzig
    70: siebzig
    71: einundsiebzig
    72: zweiundsiebzig
    73: dreiundsiebzig
    74: vierundsiebzig
    75: f(ü|ue)nfundsiebzig
    76: sechsundsiebzig
    77: siebenundsiebzig
    78: achtundsiebzig
    79: neunundsiebzig
    80: achtzig
    81: einundachtzig
    82: zweiundachtzig
    83: dreiundachtzig
    84: vierundachtzig
    85: f(ü|ue)nfundachtzig
    86: sechsundachtzig
    87: siebenundachtzig
    88: achtundachtzig
    89: neunundachtzig
    90: neunzig
    91: einundneunzig
    92: zweiundneunzig
    93: dreiundneunzig
    94: vierundneunzig
    95: f(ü|ue)nfundneunzig
    96: sechsundneunzig
    97: siebenundneunzig
    98: achtundneunzig
    99: neunundneunzig
    110: "[ein]hundertzehn"
    120: "[ein]hundertzwanzig"
    130: "[ein]hundertdrei(ß|ss)ig"
    140: "[ein]hundertvierzig"
    150: "[ein]hundertf(ü|ue)nfzig"
    160: "[ein]hundertsechzig"
    170: "[ein]hundertsiebzig"
    180: "[ein]hundertachtzig"
    190: "[ein]hundertneunzig"
    200: zweihundert
    250: zweihundertf(ü|ue)nfzig
    300: dreihundert
    350: dreihundertf(ü|ue)nfzig
    400: vierhundert
    450: vierhundertf(ü|ue)nfzig
    500: f(ü|ue)nfhundert
    550: f(ü|ue)nfhundertf(ü|ue)nfzig
    600: sechshundert
    650: sechshundertf(ü|ue)nfzig
    700: siebenhundert
    750: siebenhundertf(ü|ue)nfzig
    800: achthundert
    850: achthundertf(ü|ue)nfzig
    900: neunhundert
    950: neunhundertf(ü|ue)nfzig
    1100: "[ein]tausendeinhundert, elfhundert"
    1200: "[ein]tausendzweihundert, zw(ö|oe)lfhundert"
    1300: "[ein]tausenddreihundert, dreizehnhundert"
    1400: "[ein]tausendvierhundert, vierzehnhundert"
    1500: "[ein]tausendf(ü|ue)nfhundert, f(ü|ue)nfzehnhundert"
    1600: "[ein]tausendsechshundert, sechzehnhundert"
    1700: "[ein]tausendsiebenhundert, siebzehnhundert"
    1800: "[ein]tausendachthundert, achtzehnhundert"
    1900: "[ein]tausendneunhundert, neunzehnhundert"
    2000: zweitausend
    2500: zweitausendf(ü|ue)nfhundert
    3000: dreitausend
    3500: dreitausendf(ü|ue)nfhundert
    4000: viertausend
    4500: viertausendf(ü|ue)nfhundert
    5000: f(ü|ue)nftausend
    5500: f(ü|ue)nftausendf(ü|ue)nfhundert
    6000: sechstausend
    6500: sechstausendf(ü|ue)nfhundert
    7000: siebentausend
    7500: siebentausendf(ü|ue)nfhundert
    8000: achttausend
    8500: achttausendf(ü|ue)nfhundert
    9000: neuntausend
    9500: neuntausendf(ü|ue)nfhundert
    10000: zehntausend
  multipliers:
    100: hundert, einhundert
    1000: tausend, eintausend
  ordinals:
    1: erste[r|n|s], (die|der|den|das) 1 ., einser
    2: zweite[r|n|s], (die|der|den|das) 2 ., zweier
    3: dritte[r|n|s], (die|der|den|das) 3 ., dreier
    4: vierte[r|n|s], (die|der|den|das) 4 ., vierer
    5: f(ü|ue)nfte[r|n|s]
    6: sechste[r|n|s]
    7: siebte[r|n|s]
    8: achte(r|n|s)
    9: neunte[r|n|s]
    10: zehnte[r|n|s]
  shares:
    0.5: halb, [eine|ne] halbe, [ein] halbes, [einen] halben, [einer] halben, [zur] h(ä|ae)lfte, auf halb, auf die h(ä|ae)lfte
    0.25: "[ein|eine|einem] viertel, um ein viertel"
    0.75: dreiviertel, (drei|3) (viertel|vierteln)
    0.333333: "[ein|einem] drittel, um ein drittel"
    0.666667: zwei (drittel|dritteln)
    0.2: ein f(ü|ue)nftel
    0.1: "[ein] zehntel"
  number: nummer, nr, nr .
  nth: er, te, ten
  point: komma
  minus: minus
  plus: plus
  and_half: einhalb, und ein halb
  per: pro, je, /
  units:
    "%": prozent, proz, prozentpunkt[e]
    "°": grad
    "°C": "[grad] celsius, grad c"
    "°F": "[grad] fahrenheit, grad f"
    K: k
    mbar: millibar
    Pa: pascal
    hPa: hektopascal
    kPa: kilopascal
    W: watt
    kW: kilowatt
    MW: megawatt
    kWh: kilowattstunde[n]
    A: ampere
    mA: milliampere
    V: volt
    Hz: hertz, herz
    rpm: u / min, upm, umdrehungen [pro minute], touren
    km/h: kmh, stundenkilometer
    kn: knoten
    kg: kilo, kilogramm
    g: gramm
    t: tonne[n]
    L: liter[n]
    mL: milliliter
    m³: kubik, kubikmeter, cbm
    m: meter[n]
    cm: zentimeter
    mm: millimeter
    L/h: liter (die|in der) stunde
    L/min: liter (die|in der) minute
    m³/h: (kubik|kubikmeter) (die|in der) stunde
    mg/L: milligramm pro liter
    s: sek, sekunde[n]
    min: minute[n], minuten (zur(ü|ue)ck|zur(ü|ue)ckstellen)
    h: std, stunde[n], st(ü|ue)ndchen, (stunde|stunden) (zur(ü|ue)ck|zur(ü|ue)ckstellen)
    d: tag, tage[n]
    week: woche[n]
    month: monat[e|en]

  # Conditions.
  above: (ü|ue)ber, oberhalb [von], (ü|ue)bersteigt, (ü|ue)berschreitet, (mehr|h(ö|oe)her|gr(ö|oe)(ß|ss)er|w(ä|ae)rmer|hei(ß|ss)er) als
  below: unter, unterhalb [von], unterschreitet, (weniger|niedriger|kleiner|k(ä|ae)lter|tiefer) als
  at_least: mindestens, wenigstens, oder mehr
  at_most: h(ö|oe)chstens, oder weniger
  reaches: erreicht, erreichen
  becomes: >-
    steigt, steigen, klettert, f(ä|ae)llt, fallen, sinkt, sinken, absinkt, ansteigt, abf(ä|ae)llt, rutscht, geht, wird, bleibt, (ü|ue)bersteigt, (ü|ue)berschreitet, unterschreitet, erreicht,
    aufgeht, zugeht, angeht, ausgeht, anspringt, ausf(ä|ae)llt, (ö|oe)ffnet, schlie(ß|ss)t, stoppt, (geht|springt) an, (geht|f(ä|ae)llt) aus
  wait: warte, warten, wart
  log: (notier|notiere|protokollier|protokolliere|vermerk|vermerke) (es|das), (schreib|trag) (es|das) ins (logbuch|schichtbuch|betriebsbuch) [ein], schreib (es|das) auf
  tell: >-
    (sag|sage|gib|sagen sie|geben sie) [mir|uns] [bitte] bescheid, bescheid (sagen|geben), (benachrichtige|informiere|informier|warne|warn|alarmiere) (mich|uns),
    (benachrichtigen|informieren|warnen) sie (mich|uns), meld[e] dich, (schick|schicke) (mir|uns) eine (nachricht|meldung|warnung)

  # Questions. A verb that comes first asks.
  ask: >-
    was, wie, wieviel[e], wie (viel|viele|hoch|weit), welche[r|s|n|m], wo, wann, ob, worauf, auf (was|welche|welcher|welchem|welchen|wieviel|wie viel), wohin, woher, wei(ß|ss)t du,
    wissen sie, was ist mit, wie (schaut|sieht) ['s|es], wie (schauts|siehts|stehts), frage zu, wie (weit|hoch|tief|schnell) (darf|kann) (ich|man)
  aux: >-
    ist, is, isch, sind, war, waren, hat, haben, hast, habt, hatte, hatten, wird, werden, wurde, wurden, w(ü|ue)rde, w(ä|ae)re, kann, k(ö|oe)nnen, muss, m(ü|ue)ssen, darf, d(ü|ue)rfen,
    soll (die|der|das), sollen, sollte, l(ä|ae)uft, laufen, lief, brennt, brennen, steht, stehen, liegt, liegen, gibt, gibts, gab, gabs, geht, f(ä|ae)hrt, dreht, arbeitet, funktioniert,
    reicht, stimmt, bleibt, l(ä|ae)sst sich, schaltet sich, ists, soll, steigt, f(ä|ae)llt, sinkt, regnet, st(ü|ue)rmt, zieht, stinkt, staubt, qualmt, blendet, sch(ä|ae)umt, tropft, friert,
    frieren, schwitzen, schwitzt, kommt, kommen, wartet, kocht, dampft, rattert, quietscht, brummt, pfeift, vibriert, klappert, wackelt, flackert
  look:
    [
      "zeig[e|en]",
      "anzeigen",
      "(sag|sage|gib|nenn|nenne) (mir|uns)",
      "sag [mal]",
      "sagen",
      "nennen",
      "(sagen|geben|nennen|zeigen) sie [mir|uns]",
      "durchgeben",
      "mitteilen",
      "verrat[e|en]",
      "lies",
      "ablesen",
      "auslesen",
      "abfragen",
      "(schau|guck|sieh)[e] [mal] [bitte] [nach]",
      "nach(schauen|sehen|gucken)",
      "check[e|en]",
      "kontrollier[e|en]",
      "an(schauen|sehen|gucken)",
      "beobachte[n]",
      "(status|info|infos|werte) zu",
      "(sag|sagen sie|zeig) mir [mal|bitte] ,",
      "vergleich[e|en]",
      "auflisten",
      "wissen",
      "status",
      "zustand",
      "wert",
      "werte",
      "messwert[e]",
      "istwert[e]",
      "ist wert",
      "ist und",
    ]
  value: wieviel, wie (viel|hoch), wert, werte, messwert[e], istwert[e]
  advice: >-
    wer, wem, wen, wessen, wie (kann|soll|muss) (ich|man), wie (lange|oft|geht das), (soll|sollte|darf|kann|muss|k(ö|oe)nnte) (ich|man), (sollen|sollten|m(ü|ue)ssen|d(ü|ue)rfen) wir,
    was (passiert|geschieht|bedeutet|hei(ß|ss)t|bringt), ist (es|das) (ok|okay|sicher|gef(ä|ae)hrlich|sinnvoll|erlaubt|ratsam|schlimm|n(ö|oe)tig), lohnt [es] sich, erkl(ä|ae)r[e|en],
    beschreib[e|en], empfiehlst, meinst du, wozu, wof(ü|ue)r, normal, reihenfolge
  why: warum, wieso, weshalb, weswegen, aus welchem grund, woran liegt (es|das), wie kommt (es|'s)
  help: hilfe, hilf mir, was kannst du [alles], was k(ö|oe)nnen sie, was kann ich (sagen|fragen), wie funktionierst du, wer bist du, befehle
  which: welche[r|s|n|m], wie viele, wieviele, was l(ä|ae)uft
  highest: >-
    (h(ö|oe)chst|w(ä|ae)rmst|hei(ß|ss)est|vollst|schnellst|feuchtest|gr(ö|oe)(ß|ss)t|hellst|st(ä|ae)rkst)(e|en|er), h(ö|oe)chst(wert|stand|temperatur), spitze, spitzenwert, maximalwert, max,
    maximum, maximal[e|en], meiste[n]
  lowest: >-
    (niedrigst|tiefst|k(ä|ae)ltest|k(ü|ue)hlst|leerst|langsamst|trockenst|kleinst|geringst)(e|en|er), tiefst(wert|stand|temperatur), minimalwert, min, minimum, minimal[e|en], wenigste[n]
  mean: durchschnitt, durchschnittlich[e|en], schnitt, mittelwert, im mittel, mittlere
  total: insgesamt, summe, zusammen, gesamt
  difference: unterschied, differenz, abstand, abweichung, spreizung, delta, vergleich[e|en], zwischen, auseinander, entfernt, fehlt, fehlen
  limits: grenzen, stellbereich, einstellbereich, erlaubt, zul(ä|ae)ssig, wie (weit|hoch|tief|schnell) (darf|kann) (ich|man)
  trend: trend, verlauf, historie, entwicklung, entwickelt, kurve, diagramm, wann war

  # Times.
  days:
    0: heute, heut, seit mitternacht, heutige[n|r]
    -1: gestern, gestrige[n|r]
    -2: vorgestern
    1: morgen
    2: (ü|ue)bermorgen
  hours:
    6..12: (heute|heut|am) morgen, fr(ü|ue)h, in der fr(ü|ue)h, morgens, vormittag[s]
    12..18: nachmittag[s]
    18..24: abend[s]
    -4..6: (letzte|vergangene|heute|heut) nacht, in der (letzten nacht|nacht), nachts, (ü|ue)ber nacht
    12: mittag[s]
    0: mitternacht
  weekdays:
    1: montag[s]
    2: dienstag[s]
    3: mittwoch[s]
    4: donnerstag[s]
    5: freitag[s]
    6: samstag[s], sonnabend
    7: sonntag[s]
  months:
    1: "[.] januar, j(ä|ae)nner"
    2: "[.] februar"
    3: "[.] m(ä|ae)rz"
    4: "[.] april"
    5: "[.] mai"
    6: "[.] juni"
    7: "[.] juli"
    8: "[.] august"
    9: "[.] september"
    10: "[.] oktober"
    11: "[.] november"
    12: "[.] dezember"
  ago: vor
  last: letzte[n|r|s], vergangene[n|r], vorige[n]
  since: seit
  every: jede[n] (tag|morgen|abend|nacht|werktag|wochentag), t(ä|ae)glich, werktags, wochentags
  workday: jeden (werktag|wochentag), werktags, wochentags
  am: jeden morgen
  pm: jeden abend
  oclock: uhr

  # Alarms and the emergency stop. A verb that follows the stop's name is a part of the call.
  alarm: alarm[e|en|s], st(ö|oe)rung[en], st(ö|oe)rmeldung[en], meldung[en], warnung[en], alarmmeldung[en], fehlermeldung[en]
  ack: quittier[e|en], best(ä|ae)tig[e|en], stummschalten, stumm, ack, gesehen, zur kenntnis genommen
  shelve: unterdr(ü|ue)ck[e|en], ausblenden, park(e|en), aussetzen, schlummern, shelven, alarm zur(ü|ue)ckstellen, (stunde|stunden|minuten) (zur(ü|ue)ck|zur(ü|ue)ckstellen)
  unshelve: einblenden, unterdr(ü|ue)ckung aufheben
  reset: zur(ü|ue)cksetzen, r(ü|ue)cksetzen, reset, resette[n], zur(ü|ue)ck
  estop: >-
    (not aus|notaus|not halt|nothalt|notstopp|not stopp), notstop, notauss, notasu, notuas, notabschaltung, not abschaltung,
    [den] (not aus|notaus|not halt|nothalt|notstopp|not stopp) [bitte|jetzt|sofort] (dr(ü|ue)cken|ausl(ö|oe)sen|bet(ä|ae)tigen|aktivieren|einlegen|machen|hauen),
    (dr(ü|ue)ck|dr(ü|ue)cke) [mal|bitte|sofort|jetzt] [den] (not aus|notaus|not halt|nothalt|notstopp|not stopp), (not aus|notaus) (knopf|taster|schalter) dr(ü|ue)cken,
    (roten|roter) (knopf|pilz) dr(ü|ue)cken, (ganze|gesamte|komplette) anlage [sofort] (anhalten|stoppen), (not aus|notaus|not halt|nothalt|notstopp|not stopp) einleiten,
    (stopp|stop|halt|alles aus|weg|ausschalten|abschalten) (notaus|not aus|nothalt), aus notaus, alles (stoppen|anhalten|stopp|stop), (stopp|stoppe|stoppt|stop) alles,
    (sofort alles|alles sofort) (aus|abschalten|ausschalten|abstellen|anhalten|stoppen)
  danger: >-
    feuer, brand, brennt, rauch, qualm, flammen, explosion, gasgeruch, geplatzt, rohrbruch, blut, blutet, verletzt, verletzter, eingeklemmt, eingezogen,
    (h(ä|ae)ngt|steckt) (im|in|fest|drin|einer|jemand), (einer|jemand) (h(ä|ae)ngt|steckt), erwischt, alle raus, nicht [mehr] (raus|frei), reingefallen, gest(ü|ue)rzt, bewusstlos,
    stromschlag, unfall, gefahr, lebensgefahr, notfall, hilfe, funken, (alle|schnell) weg, not, keine (ü|ue)bung, krankenwagen, notarzt, kaputt, gerissen, blockiert
  hurry: schnell, sofort, dringend
  release: >-
    entriegel[n], entriegle, freigeben, frei, aufheben, heb[e], l(ö|oe)sen, rausziehen, zur(ü|ue)cknehmen, deaktivier[e|en], (ü|ue)berbr(ü|ue)ck[e|en], beend(e|en), quittier[e|en], raus,
    zur(ü|ue)ck, r(ü|ue)ckg(ä|ae)ngig [machen], weg

  "yes": >-
    ja, j, jo, jep, jup, jawohl, jawoll, klar, gern, gerne, ok, okay, genau, richtig, stimmt, passt, korrekt, einverstanden, best(ä|ae)tigt, best(ä|ae)tige, nur zu, bitte sehr, in ordnung, ja (doch|gern|gerne|klar|mach mal)

  # What follows these is kept as it was typed.
  note:
    [
      "(notier|notiere|notieren sie|vermerke|vermerk|protokolliere) (, dass|dass|:)",
      "notiz [:]",
      "(schreib|schreibe|trag|trage) ins (logbuch|schichtbuch|betriebsbuch) [ein] [, dass|:]",
      "(logbuch|logbucheintrag|ins logbuch|f(ü|ue)rs logbuch) :",
    ]
  remember: ["(merk dir|merke dir|merken sie sich) (, dass|dass|:)"]
  preference: ich (bevorzuge|mag|m(ö|oe)chte|will), mein[e], nenn mich
  skill: (speicher|speichere|merk dir) (das|dies|diese schritte) als (skill|f(ä|ae)higkeit|ablauf) [namens]
  address: frag[e], sag[e]

  opens: >-
    ventil, klappe, schieber, hahn, t(ü|ue)r, tor, fenster, luke, schranke, sch(ü|ue)tz, wehr, jalousie, rollladen, rolladen, rollo, vorhang, markise, schirm, blende, oberlicht, dach, zulauf,
    ablauf, einlass, auslass, ablass, hoftor, (s|n|l|e)tor, (s|n|r|e|l|m)t(ü|ue)r
  inverts: (leistungs|schutz|trenn)schalter, sicherung, trenner, kontakt, relais, schloss, verriegelung, bremse
  accessory: grenzwert, grenze, schwelle, schwellwert, begrenzung, sperre, verz(ö|oe)gerung, nachlauf, hysterese, totband, fehler, r(ü|ue)ckmeldung, z(ä|ae)hler, betriebsstunden, laufzeit
  setpoint: sollwert, soll, vorgabe, zielwert, ziel, einstellung, eingestellt, soll (vom|f(ü|ue)r|im|in|auf), soll von (der|dem), (den|der|das) soll
  generic: >-
    drehzahl, geschwindigkeit, tempo, stellung, position, (ö|oe)ffnung, stufe, modus, betriebsart, betrieb, programm, leistung, frequenz, antrieb, steuerung, regelung, regler, schalter,
    ger(ä|ae)t, maschine, aggregat, f(ü|ue)hler, messung, sonde, freigabe, befehl, umrichter, fu, helligkeit, stand, st(ä|ae)rke

  devices:
    pump: pumpe
    fan: l(ü|ue)fter, ventilator, gebl(ä|ae)se, l(ü|ue)ftung, l(ü|ue)fte[n], absaugung, abzug
    valve: ventil, schieber, hahn
    damper: klappe
    light: licht, lampe, leuchte, beleuchtung, strahler, scheinwerfer, heller, dunkler, dimm[e|en]
    heater: heizung, heizer, heizk(ö|oe)rper, heizstab, heizregister, erhitzer, heizen
    boiler: kessel, therme
    burner: brenner
    chiller: k(ä|ae)ltemaschine, k(ä|ae)lteanlage, kaltwassersatz
    cooler: k(ü|ue)hler, k(ü|ue)hlung
    air_conditioner: klima, klimaanlage, klimager(ä|ae)t
    air_handler: rlt
    compressor: kompressor, verdichter
    conveyor: band, b(ä|ae)nder, f(ö|oe)rderband, f(ö|oe)rderer, flie(ß|ss)band, transportband
    mixer: r(ü|ue)hrwerk, r(ü|ue)hrer, mischer, r(ü|ue)hr[e|en]
    # A part has four letters at least, so "tür" and "tor" come with the letter before them.
    door: t(ü|ue)r, t(ü|ue)re, (s|n|r|e|l|m)t(ü|ue)r
    gate: tor, (s|n|l|e)tor, schranke
    window: fenster
    vent: luke, oberlicht
    blind: jalousie, rollladen, rolladen, rollo, raffstore, vorhang, markise, beschattung, verschattung, schattierung
    lock: schloss, verriegelung, verriegel[n], entriegel[n]
    siren: sirene, hupe, summer, gong, klingel, glocke
    beacon: blitzleuchte, rundumleuchte
    generator: notstromaggregat, stromerzeuger
    dryer: trockner, trocknung
    humidifier: befeuchter, befeuchtung, vernebler, vernebelung
    dehumidifier: entfeuchter, entfeuchtung
    sprinkler: bew(ä|ae)sserung, beregnung, regner, sprenger, bew(ä|ae)sser[e|n], beregne[n], gie(ß|ss)[e|en]
    feeder: f(ü|ue)tterung, f(ü|ue)tter[e|n], futterautomat, aufgeber
    auger: schnecke
    oven: ofen
    fridge: k(ü|ue)hlschrank
    freezer: gefrierschrank, gefriertruhe, tiefk(ü|ue)hler, froster
    aerator: bel(ü|ue)fter, bel(ü|ue)ftung, bel(ü|ue)fte[n]
    crusher: brecher, m(ü|ue)hle, schredder, h(ä|ae)cksler, hacker, zerkleinerer
    charger: ladeger(ä|ae)t, ladestation, lades(ä|ae)ule, wallbox
    lift: aufzug, fahrstuhl, kran, hebeb(ü|ue)hne, rolltreppe, stapler
    centrifuge: zentrifuge, schleuder, dekanter
    fountain: springbrunnen, font(ä|ae)ne
    speaker: lautsprecher, musik
    television: fernseher, beamer
    camera: kamera
    kettle: wasserkocher, kaffeemaschine
    washer: waschmaschine, sp(ü|ue)lmaschine, geschirrsp(ü|ue)ler
    breaker: sicherung, leistungsschalter
    scraper: r(ä|ae)umer
    press: presse, drucker, säge, drehbank, roboter

  quantities:
    temperature: >-
      temperatur, warm, hei(ß|ss), kalt, k(ü|ue)hl, w(ä|ae)rmer, hei(ß|ss)er, k(ä|ae)lter, k(ü|ue)hler, (w(ä|ae)rmst|hei(ß|ss)est|k(ä|ae)ltest|k(ü|ue)hlst)(e|en|er),
      (w(ä|ae)rmer|hei(ß|ss)er|k(ä|ae)lter) als, heiz[e], aufheizen, abk(ü|ue)hlen, (h(ö|oe)chst|tiefst)temperatur
    humidity: feuchte, feuchtigkeit, luftfeuchte, luftfeuchtigkeit, feucht, feuchter, trocken, trockener, (feuchtest|trockenst)(e|en|er)
    pressure: druck
    level: f(ü|ue)llstand, pegel, pegelstand, stand, niveau, f(ü|ue)llh(ö|oe)he, inhalt, voll, leer, voller, leerer, (vollst|leerst)(e|en|er), (h(ö|oe)chst|tiefst)stand
    flow: durchfluss, durchsatz, volumenstrom, menge, flie(ß|ss)t
    speed: drehzahl, geschwindigkeit, tempo, frequenz, schneller, langsamer, wie schnell
    power: leistung, last, verbrauch
    energy: energie, verbrauch
    current: strom, stromst(ä|ae)rke, stromaufnahme
    voltage: spannung
    weight: gewicht, schwer, wiegt
    volume: volumen, lautst(ä|ae)rke, lauter, leiser
    position: stellung, (ö|oe)ffnung
    brightness: helligkeit, hell, heller, dunkler
    mode: modus, betriebsart, programm, stufe
    acidity: ph wert, s(ä|ae)uregrad
    carbon_dioxide: kohlendioxid, kohlenstoffdioxid
    oxygen: sauerstoff
    turbidity: tr(ü|ue)bung, tr(ü|ue)b
    conductivity: leitf(ä|ae)higkeit, leitwert
    vibration: schwingung
    wind: windig
    carbon_monoxide: kohlenmonoxid

  places:
    north: nord, norden, n(ö|oe)rdlich
    south: s(ü|ue)d, s(ü|ue)den, s(ü|ue)dlich
    east: ost, osten, (ö|oe)stlich
    west: westen, westlich
    left: links, linke
    right: rechts, rechte
    front: vorn, vorne, vordere
    rear: hinten, hintere
    top: oben, obere, og, obergeschoss
    bottom: unten, untere, eg, erdgeschoss
    inside: innen, innere
    outside: au(ß|ss)en, drau(ß|ss)en, (ä|ae)u(ß|ss)ere
    inlet: zulauf, einlauf, einlass, eintritt, zufluss
    outlet: ablauf, auslauf, auslass, austritt, abfluss
    supply: vorlauf, zuluft
    return: r(ü|ue)cklauf
    exhaust: abluft, fortluft
    kitchen: k(ü|ue)che, kantine
    attic: dachboden
    cellar: keller, ug, untergeschoss
    hall: flur, korridor, diele
    lobby: empfang, rezeption
    office: b(ü|ue)ro
    bathroom: bad, badezimmer, toilette, wc, klo
    bedroom: schlafzimmer
    lounge: wohnzimmer
    yard: hof
    garden: garten, rasen
    porch: terrasse, veranda
    roof: dach
    workshop: werkstatt
    warehouse: lager
    laboratory: labor
    pool: schwimmbad
    parking: parkplatz, parkhaus
    dock: rampe
    greenhouse: gew(ä|ae)chshaus, treibhaus
    barn: stall, scheune
    laundry: w(ä|ae)scherei, waschk(ü|ue)che
    stairs: treppe, treppenhaus

  synonyms:
    runtime: laufzeit, betriebsstunden, wie (lange|viele stunden)
    cycles: schaltspiele, starts, wie oft
    tank: beh(ä|ae)lter, bottich, zisterne
    room: raum, zimmer, kammer
    battery: batterie, akku
    solar: photovoltaik, fotovoltaik
    auto: automatik, automatisch
    manual: manuell, von hand
    standby: bereitschaft
    maintenance: wartung
    eco: sparbetrieb, sparmodus
    fast: schnell, hoch, hohe, auf (hoch|schnell)
    medium: mittel, mittlere
    slow: langsam, langsame, niedrig, niedrige, auf (niedrig|langsam)
    forward: vorw(ä|ae)rts
    reverse: r(ü|ue)ckw(ä|ae)rts
    recirculation: zirkulation, umw(ä|ae)lzung, umw(ä|ae)lz, umw(ä|ae)lzen
    main: haupt
    backup: ersatz
    setpoint: sollwert, soll, soll (vom|f(ü|ue)r|im|in|auf), soll von (der|dem), (den|der|das) soll
    dose: dosier[e|en], dosierung
    flush: sp(ü|ue)l[e|en], sp(ü|ue)lung
    fill: f(ü|ue)ll, (be|nach|auf)f(ü|ue)llen, bef(ü|ue)llung
    # These only part compounds.
    water: wasser
    air: luft
    steam: dampf
    sludge: schlamm
    fodder: futter
    silo: silo
    bunker: bunker
    basin: becken
    store: speicher
    pit: grube
    shaft: schacht
    well: brunnen
    pan: pfanne
    tub: wanne
    filter: filter
    sieve: sieb
    line: leitung
    circuit: kreis, kreislauf
    zone: zone
    cell: zelle
    shop: halle, hallen
    house: haus
    ground: platz
    side: seite
    hood: haube
    roller: walze
    drum: trommel
    nozzle: d(ü|ue)se
    screen: schirm
    protection: schutz
    filler: f(ü|ue)ller
    machine: maschine
    motor: motor, antrieb
    installation: anlage
    operation: betrieb
    sensor: f(ü|ue)hler, sensor
    counter: z(ä|ae)hler
    content: gehalt
    alarm: alarm, warnung, meldung
