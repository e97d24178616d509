;; Follow turns and steps on a grid, and say whether the walk has ended where it began.
(define-model dead-reckoning
(sgp :esc t :lf 0.05)
(chunk-type walk step facing east north)
(chunk-type turn from way to)
(add-dm (from n way "left" to w) (from w way "left" to s) (from s way "left" to e)
        (from e way "left" to n) (from n way "right" to e) (from e way "right" to s)
        (from s way "right" to w) (from w way "right" to n) (from n way "back" to s)
        (from s way "back" to n) (from e way "back" to w) (from w way "back" to e))
(goal-focus (isa walk step home))
(attend-visual-coordinates 160 106)
(p set-out =goal> step home ==> =goal> step read facing n east 0 north 0)
(p read-turn =goal> step read facing =f =visual> value =w - value "go" - value "?"
 ==> =goal> step turn +retrieval> from =f way =w)
(p read-go =goal> step read =visual> value "go" ==> =goal> step move)
(p read-question =goal> step read =visual> value "?" ==> =goal> step check-east)
(p turn =goal> step turn =retrieval> to =f ==> =goal> step next facing =f)
(p go-north =goal> step move facing n north =y !bind! =z (+ =y 1) ==> =goal> step next north =z)
(p go-south =goal> step move facing s north =y !bind! =z (- =y 1) ==> =goal> step next north =z)
(p go-east =goal> step move facing e east =x !bind! =z (+ =x 1) ==> =goal> step next east =z)
(p go-west =goal> step move facing w east =x !bind! =z (- =x 1) ==> =goal> step next east =z)
(p next-word =goal> step next ?manual> state free
 ==> =goal> step read +manual> cmd press-key key "space")
(p east-is-home =goal> step check-east east 0 ==> =goal> step check-north)
(p east-is-away =goal> step check-east - east 0 ==> =goal> step deny)
(p north-is-home =goal> step check-north north 0 ==> =goal> step affirm)
(p north-is-away =goal> step check-north - north 0 ==> =goal> step deny)
(p say-yes =goal> step affirm ?manual> state free
 ==> =goal> step home +manual> cmd press-key key "j")
(p say-no =goal> step deny ?manual> state free
 ==> =goal> step home +manual> cmd press-key key "f"))
