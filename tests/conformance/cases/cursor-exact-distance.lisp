;; run 200
;; the cursor's path is measured at the viewing distance before it is rounded to whole pixels
(clear-all)
(define-model m
(sgp :seed (1 0) :needs-mouse t :cursor-fitts-coeff 20 :pixels-per-inch 94.85) (start-hand-at-mouse)
(p point =visual-location> ==> +manual> cmd move-cursor loc =visual-location))
