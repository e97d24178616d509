;; run 1
;; a slot that a subtype names again loses its default; a subtype settles two parents
(clear-all)
(define-model m
(chunk-type a (x 1)) (chunk-type b (x 2) (y 2))
(chunk-type (plain (:include b)) x) (chunk-type (both (:include a) (:include b)) (x 3))
(goal-focus (isa plain))
(p none =goal> x nil y 2 ==> +goal> isa both)
(p own =goal> x =x ==> !output! =x -goal>))
