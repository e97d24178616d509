;; run 2
;; Screens that change while a rule with a visual request waits to fire are let through, as one, after it fires.
(clear-all)

(define-model visual-held-screen
(sgp :seed (3 0) :dat 0.25)
(chunk-type task step)
(goal-focus (isa task step 1))
(p attend
   =goal> step 1
   =visual-location>
 ==>
   =goal> step 2
   +visual> cmd move-attention screen-pos =visual-location)
(p read
   =goal> step 2
   =visual> value =word
 ==>
   =goal> step 3
   !output! (=word))
)
