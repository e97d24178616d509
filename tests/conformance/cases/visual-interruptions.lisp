;; run 2
;; A second shift while busy, clear during a shift, a hand-made location with nothing there, and a screen-pos that is no location.
(clear-all)

(define-model visual-interruptions
(sgp :seed (8 0) :visual-attention-latency 0.2)
(define-chunks (corner screen-x 10 screen-y 10))
(chunk-type task step)
(goal-focus (isa task step 1))
(p attend
   =goal> step 1
   =visual-location>
 ==>
   =goal> step 2
   +visual> cmd move-attention screen-pos =visual-location)
(p too-soon
   =goal> step 2
   ?visual> execution busy
 ==>
   =goal> step 3
   +visual> cmd move-attention screen-pos corner)
(p give-up
   =goal> step 3
   ?visual> processor busy
 ==>
   =goal> step 4
   +visual> cmd clear)
(p look-at-the-corner
   =goal> step 4
   =visual>
 ==>
   =goal> step 5
   +visual> cmd move-attention screen-pos corner scale word)
(p look-at-a-colour
   =goal> step 5
   ?visual> state error
 ==>
   =goal> step 6
   +visual> cmd move-attention screen-pos red)
)
