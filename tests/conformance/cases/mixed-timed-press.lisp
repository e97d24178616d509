;; run 4
;; Timing a key press by a blend of past intervals. The timer stops after the rule's earlier requests.
(require-extra "blending")

(define-model mixed-timed-press
(sgp :seed (4 0) :esc t :bll 0.5 :ans 0.25 :lf 0.1 :rt -3)
(chunk-type wait step target)
(chunk-type interval length)
(install-device '("motor" "keyboard"))
(add-dm (short length 8) (long length 13))
(goal-focus (step 1))
(p estimate =goal> step 1 ==> =goal> step 2 +blending> - length nil)
(p start =goal> step 2 =blending> length =n ==> !output! =n =goal> step 3 target =n +temporal> isa time)
(p press =goal> step 3 target =n =temporal> >= ticks =n ticks =t
 ==> =goal> step 4 +manual> cmd press-key key "j" +temporal> cmd clear +imaginal> length =t)
(p remember =goal> step 4 =imaginal> ?manual> state free ==> =goal> step 1)
)
