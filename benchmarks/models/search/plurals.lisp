;; Say a noun's plural if a noisy memory has it, and otherwise the suffix for its ending.
(define-model plurals
(sgp :esc t :ans 0.3 :rt -0.8 :lf 0.1)
(chunk-type job phase ending)
(chunk-type noun singular plural)
(chunk-type seen last)
(add-dm (singular "mouse" plural "mice") (singular "foot" plural "feet")
        (singular "ox" plural "oxen") (singular "man" plural "men")
        (singular "goose" plural "geese") (singular "child" plural "children"))
(goal-focus (isa job phase reading))
(attend-visual-coordinates 160 106)
(p irregular =goal> phase recalling =retrieval> plural =p ?vocal> state free
 ==> =goal> phase reading +vocal> cmd speak string =p)
(p add-s =goal> phase inflecting - ending "x" - ending "s" ?vocal> state free
 ==> =goal> phase reading +vocal> cmd speak string "s")
(p add-es =goal> phase inflecting ending =e !eval! (or (equal =e "x") (equal =e "s"))
   ?vocal> state free
 ==> =goal> phase reading +vocal> cmd speak string "es")
(p no-memory =goal> phase recalling ?retrieval> buffer failure ==> =goal> phase inflecting)
(p read-noun =goal> phase reading =visual> value =w last =e
 ==> =goal> phase recalling ending =e +retrieval> singular =w))
