<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-actr-project">
    <comment>ACT-R Workbench project</comment>
    <sub-class-of type="text/plain"/>
    <icon name="actr-workbench"/>
    <glob pattern="*.actrproj"/>
  </mime-type>
</mime-info>
