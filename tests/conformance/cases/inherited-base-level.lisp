;; run 1
;; A changed copy of a memory keeps its base level and its associations.
(clear-all)

(define-model inherited-base-level
(sgp :esc t :lf 0.5 :mas 1.5 :ga 1)
(chunk-type place name visited)
(chunk-type trip step hint)
(define-chunks plan mark recall arrive sunshine)
(add-dm (harbour name "harbour") (market name "market" visited t))
(set-base-levels (harbour 1.5) (market 1))
(add-sji (sunshine harbour 1.2))
(goal-focus (step plan hint sunshine))
(p plan =goal> step plan ==> =goal> step mark +retrieval> name "harbour")
(p mark =goal> step mark =retrieval> ==> =goal> step recall =retrieval> visited t -retrieval>)
(p recall =goal> step recall ==> =goal> step arrive +retrieval> visited t)
(p arrive =goal> step arrive =retrieval> name =n ==> !output! =n -goal>)
)
