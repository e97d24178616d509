;; run 3
;; Seeded ties between rules and between chunks (:er), with finsts in their own order.
(clear-all)

(define-model random-ties
(sgp :seed (11 0) :esc t :er t :lf 0.05 :declarative-num-finsts 3)
(chunk-type card suit)
(chunk-type game step)
(define-chunks draw look red-suit)
(add-dm (ace suit red-suit) (king suit red-suit) (queen suit red-suit) (jack suit red-suit))
(goal-focus (step draw))
(p draw-any =goal> step draw ==> =goal> step look +retrieval> suit red-suit)
(p draw-fresh =goal> step draw ==> =goal> step look +retrieval> :recently-retrieved nil)
(p draw-again =goal> step draw ==> =goal> step look +retrieval> :recently-retrieved t)
(p got-one =goal> step look =retrieval> ==> =goal> step draw)
(p got-none =goal> step look ?retrieval> buffer failure ==> =goal> step draw)
)
