<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Storehand\Companion\Api\Data\Returns\Setup;

/**
 * How the RMA extension is set up.
 *
 * @api
 */
interface ReturnSetupInterface
{
    /**
     * With `rma_manage`, all four lists of choices and each view's policy; otherwise the lists that may be edited.
     *
     * @param bool $counted whether to count each choice's uses
     * @return \Storehand\Companion\Api\Data\Returns\Setup
     */
    public function get(bool $counted = false): Setup;
}
