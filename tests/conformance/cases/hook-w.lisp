;; run 0.6
;; A function weights each source, after another has given its strength.
(clear-all)

(defun weight (buffer slot) (model-output "w ~s ~s" buffer slot) (when (eq slot 'cue) 2))
(defun strength (j i) (model-output "sji ~s ~s" j i) (when (eq i 'moon) 1.5))

(define-model hook-w
(sgp :seed (5 0) :esc t :lf 0.05 :mas 2 :ga 1)
(sgp :w-hook weight :sji-hook strength)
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
