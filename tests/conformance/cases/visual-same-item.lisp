;; run 3
;; An attended item that is shown again keeps its finst and its onset; blank screens; the movement tolerance.
(clear-all)

(define-model visual-same-item
(sgp :seed (4 0))
(chunk-type task step)
(goal-focus (isa task step 1))
(p attend
   =goal> step 1
   =visual-location>
 ==>
   =goal> step 2
   +visual> cmd move-attention screen-pos =visual-location)
(p note-the-word
   =goal> step 2
   =visual>
 ==>
   =goal> step 3
   +visual> cmd clear-scene-change)
(p find-the-marked
   =goal> step 3
   ?visual> scene-change t
 ==>
   =goal> step 4
   +visual-location> :attended t)
(p find-the-newest
   =goal> step 4
   ?visual-location> attended t
 ==>
   =goal> step 5
   +visual-location> kind text)
)
