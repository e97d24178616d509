;; Count the high tones in a series, ignore the low ones, and type the count when asked.
(define-model tone-count
(sgp :esc t :lf 0.05)
(chunk-type tally step count)
(chunk-type order this next)
(add-dm (this "0" next "1") (this "1" next "2") (this "2" next "3") (this "3" next "4")
        (this "4" next "5") (this "5" next "6"))
(goal-focus (isa tally step reset))
(attend-visual-coordinates 160 106)
(p clear-count =goal> step reset ==> =goal> step listen count "0")
(p notice-tone =goal> step listen =aural-location> ?aural> state free
 ==> =goal> step judge +aural> event =aural-location)
(p high-tone =goal> step judge count =n =aural> > content 1000
 ==> =goal> step add +retrieval> this =n)
(p low-tone =goal> step judge =aural> < content 1000 ==> =goal> step listen)
(p add-one =goal> step add =retrieval> next =n ==> =goal> step listen count =n)
(p see-question =goal> step listen =visual> value "?" ==> =goal> step report)
(p type-count =goal> step report count =n ?manual> state free
 ==> =goal> step reset +manual> cmd press-key key =n))
