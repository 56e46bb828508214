<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Identity;

use Magento\Framework\AuthorizationInterface;
use Magento\Framework\Exception\AuthorizationException;
use Magento\Framework\Webapi\Rest\Request;
use Magento\Webapi\Controller\Rest\RequestProcessorInterface;
use Magento\Webapi\Controller\Rest\SynchronousRequestProcessor;

/**
 * Serves /rest/<scope>/storehand-as/<account>/<stamp>/<seal>/V1/<route>: that route, made for that account.
 *
 * Without this module no processor takes such a path, so the request fails and never runs with the integration's
 * rights alone. Only synchronous routes may follow: a queued operation would run later with no role at all.
 *
 * OAuth 1.0a signs the path but no JSON body. The seal binds the account to the body and the rest of the request.
 * Its key is the caller's token, so that a path in an access log tells nothing about the body.
 */
class ActingProcessor implements RequestProcessorInterface
{
    private const PREFIX = '/storehand-as/';
    private const PATH = '#^/storehand-as/([a-z]+-[0-9]+)/([0-9a-f]+)/([0-9a-f]+)(/V[0-9]+/.+)$#D';

    public function __construct(
        private readonly SynchronousRequestProcessor $routes,
        private readonly AuthorizationInterface $authorization,
        private readonly Accounts $accounts,
        private readonly Acting $acting,
    ) {
    }

    public function canProcess(Request $request): bool
    {
        return preg_match(self::PATH, $request->getPathInfo()) === 1;
    }

    public function process(Request $request): void
    {
        preg_match(self::PATH, $request->getPathInfo(), $parts);
        [, $id, $stamp, $seal, $route] = $parts;
        // This also checks the caller's credentials, which a route that is open to guests would not.
        if (!$this->authorization->isAllowed(Rights::ACT)) {
            throw new AuthorizationException(
                __("The consumer isn't authorized to access %resources.", ['resources' => Rights::ACT])
            );
        }
        if (!hash_equals($this->sealOf($request, "$id/$stamp", $route), $seal)) {
            throw new AuthorizationException(__('The request does not match its seal, %seal.', ['seal' => $seal]));
        }
        $this->acting->begin($this->inGoodStanding($id, $stamp));
        $request->setPathInfo($route);
        try {
            $this->routes->process($request);
        } catch (AuthorizationException $refused) {
            $refusal = $this->acting->lastRefusal();
            throw $refusal ? new AuthorizationException($refusal, $refused) : $refused;
        }
    }

    private function inGoodStanding(string $id, string $stamp): Account
    {
        $account = $this->accounts->get($id);
        $barred = $account->barred ?? ($account->stamp === $stamp ? null : 'the account must sign in again');
        if ($barred !== null) {
            throw new AuthorizationException(__('Nothing is done for this account: %barred.', ['barred' => $barred]));
        }
        return $account;
    }

    private function sealOf(Request $request, string $actor, string $route): string
    {
        [$path, $query] = explode('?', $request->getRequestUri(), 2) + ['', ''];
        $scope = basename((string) strstr($path, self::PREFIX, true));
        // A cache in front of Magento may have sorted them.
        $parameters = explode('&', $query);
        sort($parameters, SORT_STRING);
        $sealed = [$request->getMethod(), $scope, $actor, rawurldecode($route), implode('&', $parameters)];

        preg_match('/(?:^Bearer |oauth_token=")([^"]+)/i', (string) $request->getHeader('Authorization'), $token);
        $text = implode("\n", [...$sealed, $request->getContent()]);
        return substr(hash_hmac('sha256', $text, $token[1] ?? ''), 0, 32);
    }
}
