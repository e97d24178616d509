;; run 0.6
;; A function gives a chunk's whole spreading activation.
(clear-all)

(defun spread (chunk) (when (eq chunk 'moon) 0.7))

(define-model hook-spreading
(sgp :seed (5 0) :esc t :lf 0.05 :mas 2 :ga 1 :ans 0.3)
(sgp :spreading-hook spread)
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
