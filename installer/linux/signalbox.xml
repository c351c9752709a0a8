<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-signalbox">
    <comment>Signalbox project</comment>
    <comment xml:lang="zh_CN">Signalbox 项目</comment>
    <icon name="signalbox-desktop"/>
    <glob pattern="*.signalbox"/>
  </mime-type>
</mime-info>
