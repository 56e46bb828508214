<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Storehand\Companion\Api\Data\Versions;

/**
 * What Storehand must know before it uses any other route.
 *
 * @api
 */
interface InfoInterface
{
    /**
     * The module's version, and the protocols that it speaks.
     *
     * @return \Storehand\Companion\Api\Data\Versions
     */
    public function getVersions(): Versions;
}
