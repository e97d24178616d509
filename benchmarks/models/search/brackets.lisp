;; Read brackets one at a time, and say whether they balance. The control state and a stack of
;; three places are both in the imaginal buffer.
(define-model brackets
(sgp :esc t :imaginal-delay 0.05)
(chunk-type job name)
(chunk-type stack mode top second third symbol broken)
(chunk-type pair opens closes)
(add-dm (opens "a" closes "z") (opens "b" closes "y") (opens "c" closes "x"))
(goal-focus (isa job name balance))
(attend-visual-coordinates 160 106)
(p begin =goal> name balance ?imaginal> state free buffer empty
 ==> +imaginal> mode read top none second none third none broken no)
(p read-bracket =imaginal> mode read =visual> value =s - value "?"
 ==> =imaginal> mode classify symbol =s +retrieval> opens =s)
(p push =imaginal> mode classify top =a second =b =retrieval> closes =c
 ==> =imaginal> mode next top =c second =a third =b)
(p not-an-opener =imaginal> mode classify ?retrieval> buffer failure ==> =imaginal> mode close)
(p pop =imaginal> mode close symbol =s top =s second =b third =c
 ==> =imaginal> mode next top =b second =c third none)
(p mismatch =imaginal> mode close symbol =s - top =s ==> =imaginal> mode next broken yes)
(p next-bracket =imaginal> mode next ?manual> state free
 ==> =imaginal> mode read +manual> cmd press-key key "space")
(p see-question =imaginal> mode read =visual> value "?" ==> =imaginal> mode answer)
(p balanced =imaginal> mode answer top none broken no ?manual> state free
 ==> -imaginal> +manual> cmd press-key key "j")
(p left-open =imaginal> mode answer - top none broken no ?manual> state free
 ==> -imaginal> +manual> cmd press-key key "f")
(p wrongly-closed =imaginal> mode answer broken yes ?manual> state free
 ==> -imaginal> +manual> cmd press-key key "f"))
