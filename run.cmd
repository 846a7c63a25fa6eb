@echo off
rem Sets up whatever is missing, then runs `rig` with these arguments, as ./run does elsewhere.
setlocal
set "check=import ensurepip, sys; sys.exit(sys.version_info < (3, 11))"
set "python=py -3"
py -3 -c "%check%" >nul 2>nul
if not errorlevel 1 goto found
set "python=python"
python -c "%check%" >nul 2>nul
if not errorlevel 1 goto found
echo Apex Rig needs Python 3.11 or later. Install it from python.org, and try again. 1>&2
exit /b 1

:found
%python% "%~dp0requirements\windows.py" %*
exit /b %errorlevel%
