<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

/**
 * What the REST schema leaves out about each route.
 *
 * @api
 */
interface RouteListInterface
{
    /**
     * The routes that the caller may use, with their service methods and ACL resources.
     *
     * @return \Storehand\Companion\Api\Data\Route[]
     */
    public function getRoutes(): array;
}
