<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Storehand\Companion\Api\Data\Logs\Files;
use Storehand\Companion\Api\Data\Logs\Report;
use Storehand\Companion\Api\Data\Logs\Tail;

/**
 * The files in var/log and var/report, with their secrets masked.
 *
 * @api
 */
interface LogsInterface
{
    /**
     * The logs that can be read, and the latest error reports.
     *
     * @return \Storehand\Companion\Api\Data\Logs\Files
     */
    public function getList(): Files;

    /**
     * The last entries of a listed log, newest first.
     *
     * @param string $name
     * @param int $limit
     * @param int $frames
     * @param string $contains
     * @return \Storehand\Companion\Api\Data\Logs\Tail
     */
    public function getTail(string $name, int $limit = 50, int $frames = 5, string $contains = ''): Tail;

    /**
     * An error report, by the id that the error page showed.
     *
     * @param string $id
     * @param int $frames
     * @return \Storehand\Companion\Api\Data\Logs\Report
     */
    public function getReport(string $id, int $frames = 15): Report;
}
