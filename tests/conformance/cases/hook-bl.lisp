;; run 0.6
;; A function gives base levels, or leaves the usual one.
(clear-all)

(defun level (chunk) (when (eq chunk 'moon) (+ 1 (mp-time))))

(define-model hook-bl
(sgp :seed (5 0) :esc t :lf 0.05 :bll 0.5 :blc 0.2 :ans 0.3)
(sgp :bl-hook level)
(chunk-type task step cue)
(chunk-type fact kind size)
(define-chunks ask wait round flat)
(add-dm (ball kind round size 1) (egg kind flat size 2) (moon kind round size 3))
(goal-focus (step ask cue round))
(p ask-round =goal> step ask cue round ==> =goal> step wait +retrieval> kind round)
(p ask-flat =goal> step ask cue flat ==> =goal> step wait +retrieval> kind flat - size 1)
(p found =goal> step wait =retrieval> kind =kind size =size
 ==> =goal> step ask cue =kind +imaginal> size =size)
(p lost =goal> step wait ?retrieval> buffer failure ==> =goal> step ask)
)
